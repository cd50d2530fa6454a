package cli

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"smartconfig/analyzer/internal/address"
	"smartconfig/analyzer/internal/config"
	"smartconfig/analyzer/internal/keys"
	"smartconfig/analyzer/internal/replica"
	"smartconfig/analyzer/internal/replica/backend"
)

// bucketFlags are what a bucket needs besides its URL.
type bucketFlags struct {
	Credentials string      `placeholder:"FILE" help:"A file that sets AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, in place of the environment."`
	Region      config.Word `placeholder:"NAME" help:"The bucket's region, if its server's name does not say."`
}

// location reads a replica's place from the command line.
func (s *session) location(text string) (address.Location, error) {
	l, err := address.Parse(text, cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL")))
	if err != nil {
		return l, s.usage("%w", err)
	} else if l.Dir != "" {
		l.Dir, err = filepath.Abs(l.Dir)
	}
	return l, err
}

// configuredLocation takes a directory in the settings for one of the machine's.
func (s *session) configuredLocation(settings config.Replica) (address.Location, error) {
	l := settings.Destination.Location
	if l.Dir == "" || s.machine.Root.Live() {
		return l, nil
	}
	dir, err := s.machine.Root.Resolve(l.Dir)
	return address.Location{Dir: s.machine.Root.HostPath(dir)}, err
}

// openBackend needs the machine open. region is the one in its settings, if that applies.
func (f *bucketFlags) openBackend(s *session, l address.Location, region config.Word) (backend.Backend, error) {
	access := backend.Access{Region: cmp.Or(f.Region.Text, region.Text, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))}
	if l.Dir == "" {
		var err error
		if access.Credentials, err = f.credentials(s); err != nil {
			return nil, err
		}
	}
	return backend.Open(l, access)
}

// credentials come from the flag's file, or else the environment, or else the machine's file.
func (f *bucketFlags) credentials(s *session) (backend.Credentials, error) {
	if f.Credentials != "" {
		return readKeys("--credentials", f.Credentials, backend.ParseCredentials)
	}
	if found, err := backend.LookUpCredentials(os.Getenv); err != nil || found != (backend.Credentials{}) {
		return found, err
	}
	text, err := s.machine.Root.ReadFile(replica.CredentialsPath, keys.MaxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return backend.Credentials{}, nil
	} else if err != nil {
		return backend.Credentials{}, err
	}
	found, err := backend.ParseCredentials(text)
	if err != nil {
		err = fmt.Errorf("%s: %w", s.machine.Root.HostPath(replica.CredentialsPath), err)
	}
	return found, err
}

// readKeys parses the file, or pipe, that a flag names. An error does not repeat
// a name that is no file's, since it may be the secret itself.
func readKeys[Keys any](flag, path string, parse func([]byte) (Keys, error)) (none Keys, err error) {
	file, err := os.Open(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return none, fmt.Errorf("open the file that %s names: %w", flag, failure.Err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, keys.MaxFileSize+1))
	if err != nil {
		return none, err
	} else if len(text) > keys.MaxFileSize {
		return none, fmt.Errorf("%s is too large for %s", path, flag)
	}
	parsed, err := parse(text)
	if err != nil {
		return none, fmt.Errorf("%s: %w", path, err)
	}
	return parsed, nil
}

// withBackendHint says what to do about a destination or source that will not serve.
func (s *session) withBackendHint(err error) error {
	file := s.machine.Root.HostPath(replica.CredentialsPath)
	_, untrusted := errors.AsType[x509.UnknownAuthorityError](err)
	switch {
	case untrusted:
		return hinted{err, "install ca-certificates, or name a private authority's certificate in SSL_CERT_FILE"}
	case errors.Is(err, backend.ErrNoCredentials):
		return hinted{err, "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, in the environment or in " + file}
	case errors.Is(err, backend.ErrRefused):
		return hinted{err, "check the key and its rights; it comes from --credentials, the environment, or " + file}
	case errors.Is(err, backend.ErrNoPlace):
		return hinted{err, "check the name; create it, or mount its disk"}
	}
	return err
}
