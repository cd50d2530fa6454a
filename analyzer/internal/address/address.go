// Package address reads the names by which a replica is found: its location,
// and the words that name a host or a region there. It does no I/O, and no error
// repeats a location, which may hold a password.
package address

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/minio/minio-go/v7/pkg/s3utils"
)

// Location is a directory, or a prefix in a bucket.
type Location struct {
	// Dir is empty for a bucket. The other fields are empty for a directory.
	Dir string

	Scheme, Server, Bucket, Prefix string
}

const bucketForm = "https://SERVER/BUCKET/PREFIX"

var errHasCredentials = errors.New("a bucket's URL takes no credentials or query: write " + bucketForm)

// isURL reports whether text is meant as something other than a directory.
func isURL(text string) bool {
	for _, scheme := range []string{"s3:", "http:", "https:"} {
		if strings.HasPrefix(strings.ToLower(strings.TrimSpace(text)), scheme) {
			return true
		}
	}
	return strings.Contains(text, "://")
}

// Parse reads a directory's path or a bucket's URL. An s3:// URL names no server,
// so it needs an endpoint: no server is ever assumed.
func Parse(text, endpoint string) (Location, error) {
	if isURL(text) {
		return parseURL(strings.TrimSpace(text), endpoint)
	}
	if text == "" {
		return Location{}, errors.New("a replica's place cannot be empty")
	}
	first, _, _ := strings.Cut(text, "/")
	if strings.Contains(first, ":") {
		return Location{}, errors.New("a replica is in a directory or at " + bucketForm + "; write ./ before a directory with a colon in its name")
	}
	return Location{Dir: path.Clean(text)}, nil
}

func parseURL(text, endpoint string) (Location, error) {
	malformed := errors.New("a replica is in a directory or at " + bucketForm)
	if strings.Contains(text, "@") {
		return Location{}, errHasCredentials
	}
	u, err := url.Parse(text)
	if err != nil {
		return Location{}, malformed
	}
	if u.Scheme == "s3" && u.Host != "" && endpoint != "" {
		u, err = url.Parse(strings.TrimSuffix(endpoint, "/") + "/" + u.Host + u.RequestURI())
		if err != nil {
			return Location{}, malformed
		}
	}
	web := u.Scheme == "http" || u.Scheme == "https"
	switch {
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return Location{}, errHasCredentials
	case u.Scheme == "s3":
		return Location{}, errors.New("name the bucket's server too, as in https://s3.REGION.amazonaws.com/BUCKET/PREFIX")
	case !web || u.Hostname() == "":
		return Location{}, malformed
	}
	l := Location{Scheme: u.Scheme, Server: strings.ToLower(u.Host)}
	// The form that Amazon's console shows would be read with its prefix for the bucket.
	bucket, region, found := strings.Cut(l.Server, ".s3.")
	if found && strings.HasSuffix(region, "amazonaws.com") && !strings.Contains(region, ".vpce.") {
		return Location{}, fmt.Errorf("the bucket comes after the server: write https://s3.%.64s/%.64s/PREFIX", region, bucket)
	}
	l.Bucket, l.Prefix, _ = strings.Cut(path.Clean("/" + u.Path)[1:], "/")
	if s3utils.CheckValidBucketName(l.Bucket) != nil {
		return Location{}, errors.New("the URL needs a valid bucket's name after its server, as in " + bucketForm)
	}
	return l, nil
}

// String returns the same text for the same place, and Parse reads it.
func (l Location) String() string {
	if l.Server == "" {
		return l.Dir
	}
	return (&url.URL{Scheme: l.Scheme, Host: l.Server, Path: path.Join("/", l.Bucket, l.Prefix)}).String()
}

// ValidWord reports whether text can name a host, a region or a chain: it is
// then safe as a file's name, in a URL and on a terminal.
func ValidWord(text string) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return text != "" && len(text) <= 253 && strings.Contains(alphanumeric, text[:1]) && strings.Trim(text, alphanumeric+"._-") == ""
}
