package store

import (
	"bytes"
	"encoding/json"
	"testing"

	"smartconfig/shared/objects"
)

func FuzzParseCommit(f *testing.F) {
	const hash = "87428fc522803d31065e7bce3cf03fe475096631e5e07bbd7a0fde60c4cf25c7"
	f.Add([]byte("\ncommit 2 1 2 1\nobject " + hash + " 00000001.pack 90 64\n" +
		`id=2 time=2027-01-01T14:30:05Z path="/etc/a" set=2 kind=file size=2 sha256=` + hash + "\n" + `fact "tag/x" {"point":2}` + "\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		c, err := parseCommit(text, objects.Location{})
		if err != nil {
			return
		}
		if err := c.index(newTally()); err != nil {
			t.Fatal(err)
		}
		for _, e := range c.entries {
			if year := e.Time.UTC().Year(); year < 0 || year > 9999 {
				return
			}
		}
		written := c.encode()
		if again, err := parseCommit(written, objects.Location{}); err != nil || !bytes.Equal(again.encode(), written) {
			t.Errorf("%q was written as %q: %v", text, written, err)
		}
	})
}

func FuzzIndexValues(f *testing.F) {
	f.Add([]byte{7, 1, 200, 1, 3, 9, 2})
	f.Add([]byte(announcedLine(12)))
	f.Fuzz(func(t *testing.T, value []byte) {
		if head, err := decodeHead("/a", value); err == nil {
			if again, err := decodeHead("/a", head.encode()); err != nil || again != head {
				t.Errorf("head %+v reads back as %+v, %v", head, again, err)
			}
		}
		if at, err := decodeLocation(value); err == nil {
			if again, err := decodeLocation(encodeLocation(at)); err != nil || again != at {
				t.Errorf("location %+v reads back as %+v, %v", at, again, err)
			}
		}
		if end, err := decodeTip(value); err == nil {
			if again, err := decodeTip(end.encode()); err != nil || again != end {
				t.Errorf("tip %+v reads back as %+v, %v", end, again, err)
			}
		}
		if last := parseAnnounced(string(value)); last != 0 && announcedLine(last) != string(value) {
			t.Errorf("%q announces %v", value, last)
		}
	})
}

func FuzzText(f *testing.F) {
	f.Add("a\xff\"\\\n\u2028")
	f.Fuzz(func(t *testing.T, text string) {
		var again Text
		_ = again.UnmarshalText([]byte(text))
		stored := Fact[Text]{name: "x"}.Put(Text(text)).value
		if err := json.Unmarshal(stored, &again); err != nil || string(again) != text || bytes.ContainsRune(stored, '\n') {
			t.Errorf("%q was stored as %s and read as %q, %v", text, stored, again, err)
		}
	})
}
