package keys

import (
	"strings"
	"testing"

	"smartconfig/shared/systest"
)

func newIdentity(t *testing.T) (secret, recipient string) {
	t.Helper()
	file, recipient, err := NewIdentity()
	systest.Must(t, err)
	return Lines(file)[0].Text, recipient
}

// resaved returns a file as an editor on another system might leave it.
func resaved(text string) []byte {
	return []byte("\ufeff# kept by hand\r\n\r\n  " + strings.ReplaceAll(text, "\n", " \r\n  "))
}

func TestKeysAreReadInEitherCaseAndFromAnyEditor(t *testing.T) {
	secret, recipient := newIdentity(t)
	_, other := newIdentity(t)
	if identities, err := ParseIdentities(resaved(strings.ToLower(secret))); len(identities) != 1 {
		t.Errorf("the secret key: %v", err)
	}
	plain, err := ParseRecipients([]byte(recipient + "\n" + other))
	systest.Must(t, err)
	shuffled, err := ParseRecipients(resaved(other + "\n" + strings.ToUpper(recipient) + "\n" + other))
	systest.Must(t, err)
	if Audience(shuffled) != Audience(plain) || Audience(plain[:1]) == Audience(plain) {
		t.Error("an audience does not go by the set of its recipients")
	}

	text, err := NewMachineKey()
	systest.Must(t, err)
	key, err := ParseMachineKey(resaved(string(text)))
	systest.Must(t, err)
	var typed Signer
	systest.Must(t, typed.UnmarshalText(resaved(strings.ToUpper(SignerOf(key).String()))))
	if typed != SignerOf(key) {
		t.Errorf("got the signer %v, want %v", typed, SignerOf(key))
	}
}

func TestAMistakeIsNamedWithoutRepeatingTheKey(t *testing.T) {
	secret, recipient := newIdentity(t)
	cutShort := func(key string) string { return key[:len(key)-1] }
	asRecipient := func(file []byte) error {
		_, err := ParseRecipients(file)
		return err
	}
	asIdentity := func(file []byte) error {
		_, err := ParseIdentities(file)
		return err
	}
	for _, c := range []struct {
		parse      func([]byte) error
		text, want string
	}{
		{asRecipient, secret, "line 2: that is a secret key"},
		{asRecipient, cutShort(recipient), "line 2: a recipient is mistyped or cut short"},
		{asRecipient, "# " + secret, "holds no recipient"},
		{asIdentity, cutShort(secret), "line 2: the secret key is mistyped or cut short"},
		{asIdentity, recipient, "line 2: it is not a secret age key"},
		{asIdentity, "# " + secret, "holds no secret key"},
		{new(Signer).UnmarshalText, secret, "not a machine's public key"},
		{new(Signer).UnmarshalText, cutShort(Signer{}.String()), "not a machine's public key"},
	} {
		err := c.parse([]byte("\n" + c.text))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
			continue
		}
		if strings.Contains(strings.ToUpper(err.Error()), strings.ToUpper(c.text[20:40])) {
			t.Errorf("the key is repeated in %q", err)
		}
	}
}
