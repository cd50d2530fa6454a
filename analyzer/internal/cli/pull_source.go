package cli

import (
	"errors"
	"strings"

	"smartconfig/analyzer/internal/config"
	"smartconfig/analyzer/internal/keys"
	"smartconfig/analyzer/internal/replica"
	"smartconfig/analyzer/internal/replica/backend"
	"smartconfig/analyzer/internal/replica/piece"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

// replicaFlags choose a history in a replica, and open it. Any command that reads one embeds them.
type replicaFlags struct {
	Host     config.Word `placeholder:"H" help:"The machine whose history it is, if the replica has several."`
	Signer   string      `placeholder:"KEY" help:"That machine's public key, as its \"sc push\" printed it, or a file that holds it."`
	Identity string      `short:"i" placeholder:"FILE" help:"The file with the secret age key."`
	Lineage  string      `placeholder:"L" help:"The lineage, if the host has several."`
	Head     string      `placeholder:"PIECE" help:"End with this piece, to choose among clones or to stop before damage."`
	bucketFlags
}

// openSource opens the machine too.
func (f *replicaFlags) openSource(s *session, source string) (backend.Backend, error) {
	if err := s.open(); err != nil {
		return nil, err
	}
	l, err := s.location(source)
	if err != nil {
		return nil, err
	}
	// A machine that needs its history back may have no sound settings.
	var region config.Word
	if settings, _ := s.settings(); settings.Replica.Destination.Location == l {
		region = settings.Replica.Region
	}
	return f.openBackend(s, l, region)
}

// pull rebuilds a store in a home without history, up to an entry unless that is
// zero, from pieces that unpack to at most limit bytes. Its errors have their hints.
func (f *replicaFlags) pull(s *session, source string, at entry.ID, home store.Home, limit int64) (replica.Pulled, error) {
	from := replica.Source{Host: f.Host.Text, Lineage: f.Lineage, Head: f.Head, At: at}
	err := f.readKeys(s, &from)
	if err != nil {
		return replica.Pulled{}, err
	}
	if from.Backend, err = f.openSource(s, source); err != nil {
		return replica.Pulled{}, f.withHint(s, source, err)
	}
	spareMemoryForHistory()
	progress, end := s.stages()
	pulled, err := replica.Pull(from, home, replica.PullOptions{Limit: limit, Patience: leasePatience, Progress: progress})
	end()
	if err != nil {
		return pulled, f.withHint(s, source, err)
	}
	if !pulled.Namesake.Before(pulled.Time) {
		s.remark("sc: warning: another key has pushed as %s since, on %s: the machine may have a new key", pulled.Host, minute(pulled.Namesake))
	}
	if pulled.Behind > 0 {
		s.remark("sc: warning: the last push was cut short: %s had %s more", pulled.Host, count(pulled.Behind, "entry"))
	}
	return pulled, nil
}

func (f *replicaFlags) readKeys(s *session, source *replica.Source) (err error) {
	parse := func(text []byte) (signer keys.Signer, err error) {
		err = signer.UnmarshalText(text)
		return signer, err
	}
	switch {
	case f.Signer == "":
		return hinted{usageError{errors.New("a replica is trusted only with its machine's public key")}, `add --signer sc1..., as "sc push" printed it on that machine`}
	case strings.HasSuffix(f.Signer, "..."):
		return hinted{usageError{errors.New("--signer needs the whole key, and not from the listing, which anyone could have written")}, `take it from what "sc push" printed, or "sc status --json" on that machine`}
	case isKey(f.Signer, keys.SignerPrefix) || isKey(f.Signer, keys.RecipientPrefix):
		if source.Signer, err = parse([]byte(f.Signer)); err != nil {
			return s.usage("--signer: %w", err)
		}
	default:
		source.Signer, err = readKeys("--signer", f.Signer, parse)
	}
	if keys.IsIdentity(f.Identity) && !strings.Contains(f.Identity, "/") {
		return s.usage("--identity takes a file, since anyone can see a command's arguments")
	} else if err == nil && f.Identity != "" {
		source.Identities, err = readKeys("--identity", f.Identity, keys.ParseIdentities)
	}
	return err
}

func (f *replicaFlags) withHint(s *session, source string, err error) error {
	fault, faulty := errors.AsType[*replica.PieceError](err)
	switch {
	case err == nil || s.machine == nil:
		return err
	case errors.Is(err, piece.ErrNoIdentity):
		return hinted{errors.New("the replica is encrypted"), s.again("--identity") + " KEY-FILE"}
	case errors.Is(err, piece.ErrWrongIdentity):
		return hinted{errors.New("the replica was not encrypted to the key in " + f.Identity), "use the secret key of one of the recipients that it was pushed to"}
	case errors.Is(err, replica.ErrChoice):
		words := []string{"sc", "pull", source, "--list"}
		if f.Credentials != "" {
			words = append(words, "--credentials", f.Credentials)
		}
		if f.Region.Text != "" {
			words = append(words, "--region", f.Region.Text)
		}
		return hinted{err, printable.Command(words...)}
	case faulty && fault.Before.Number > 0:
		return hinted{err, "to stop before it, at entry " + fault.Before.Last.String() + ": " + s.again("--head="+fault.Before.ID.Short())}
	}
	return s.withBackendHint(err)
}
