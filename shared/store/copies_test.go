package store_test

import (
	"testing"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
	"smartconfig/shared/store/storetest"
	"smartconfig/shared/systest"
)

const (
	keyring = "/etc/apt/keyrings/vendor.gpg"
	usersRC = "/home/ann/.ssh/rc"
	binary  = "\x99\x01\x00 a public keyring"
)

func binaryAt(path string, mode entry.Mode) entry.Reading {
	reading := storetest.File(path, binary)
	reading.Mode = mode
	return reading
}

// withheld is the reading that the first release made of a keyring that it took for a copy.
func withheld() entry.Reading {
	reading := binaryAt(keyring, 0o644)
	reading.Kind, reading.Withheld, reading.Content = entry.Fingerprint, entry.Secret, nil
	return reading
}

func TestWhichCopiesOfAFingerprintAreStored(t *testing.T) {
	type commit = []entry.Reading
	open, closed := binaryAt(keyring, 0o644), binaryAt(keyring, 0o640)
	planted := binaryAt(usersRC, 0o600)
	for name, c := range map[string]struct {
		history []commit
		stored  bool // the last commit's first reading
	}{
		"a user copies a system file":           {[]commit{{open}, {planted}, {open}}, true},
		"a user has it first":                   {[]commit{{planted}, {open}}, true},
		"a user's copy is read with it":         {[]commit{{open, planted}}, true},
		"another user has it":                   {[]commit{{planted}, {binaryAt("/home/bob/.ssh/rc", 0o644)}}, true},
		"a chmod is taken back":                 {[]commit{{open}, {closed}, {open}}, true},
		"another path is closed":                {[]commit{{open}, {binaryAt("/etc/b", 0o600)}, {open}}, true},
		"it was taken for a user's copy":        {[]commit{{open}, {planted}, {withheld()}, {open}}, true},
		"it was so taken when first seen":       {[]commit{{withheld(), planted}, {open}}, true},
		"it was so taken after a chmod":         {[]commit{{open}, {closed}, {withheld()}, {open}}, true},
		"it is closed":                          {[]commit{{open}, {closed}}, false},
		"a key is opened":                       {[]commit{{closed}, {open}}, false},
		"a key that was once open is copied":    {[]commit{{open}, {closed}, {binaryAt("/etc/b", 0o644)}}, false},
		"a rule covers a copy":                  {[]commit{{open}, {binaryAt("/etc/wireguard/a", 0o644)}, {open}}, false},
		"a user copies a key":                   {[]commit{{closed}, {binaryAt(usersRC, 0o644)}}, false},
		"a user's chmod is taken back":          {[]commit{{binaryAt(usersRC, 0o644)}, {planted}, {binaryAt(usersRC, 0o644)}}, true},
		"a user opens their own key":            {[]commit{{planted}, {binaryAt(usersRC, 0o644)}}, false},
		"a user copies what a lost rule barred": {[]commit{{withheld()}, {planted}, {open}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			h := storetest.Home(t)
			for _, readings := range c.history {
				storetest.Record(t, h, readings...)
			}
			storetest.Sound(t, h)
			v, path := storetest.Read(t, h), c.history[len(c.history)-1][0].Path
			newest, err := v.At(path, v.Last())
			systest.Must(t, err)
			if stored := newest.Kind == entry.File; stored != c.stored {
				t.Errorf("%s is a %v", path, newest.Kind)
			}
			// This is what shows, exports and pushes go by.
			secret, err := v.Secret(path, open.State)
			if err != nil || secret == c.stored {
				t.Errorf("Secret = %v, %v", secret, err)
			}
		})
	}
}

func TestReopenedFileStaysStoredWhenItsFirstEntryIsPruned(t *testing.T) {
	h := storetest.Home(t)
	for _, mode := range []entry.Mode{0o644, 0o640, 0o644} {
		storetest.Record(t, h, binaryAt(keyring, mode))
	}
	systest.Must(t, store.Rewrite(storetest.Read(t, h), store.Revision{
		Cause: entry.Pruned, Edit: func(e *entry.Entry) bool { return e.ID != 1 },
		Conclude: func(*store.View) ([]entry.Entry, error) { return nil, nil },
	}))
	if written := storetest.Record(t, h, binaryAt(keyring, 0o644)); len(written) > 0 {
		t.Errorf("wrote %+v", written)
	}
}
