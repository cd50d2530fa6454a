package keys

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"filippo.io/age"
)

// The starts of the two halves of an age key.
const (
	RecipientPrefix = "age1"
	identityPrefix  = "AGE-SECRET-KEY-"
)

// Recipient is someone's public age key.
type Recipient struct {
	key  age.Recipient
	text string
}

// Key returns the key as age takes it.
func (r Recipient) Key() age.Recipient { return r.key }

// IsIdentity reports whether text looks like a secret age key, and must not be repeated.
func IsIdentity(text string) bool { return strings.Contains(strings.ToUpper(text), identityPrefix) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Recipient) UnmarshalText(text []byte) error {
	r.text = strings.ToLower(strings.TrimSpace(string(text)))
	if IsIdentity(r.text) {
		return errors.New("that is a secret key; a recipient is its public half, which starts with " + RecipientPrefix)
	}
	parsed, err := age.ParseRecipients(strings.NewReader(r.text))
	switch {
	case err == nil && len(parsed) == 1:
		r.key = parsed[0]
		return nil
	case strings.HasPrefix(r.text, RecipientPrefix):
		return errors.New("a recipient is mistyped or cut short, or needs an age plugin")
	}
	return errors.New("a recipient must be a public age key, which starts with " + RecipientPrefix)
}

// ParseRecipients reads a file with a recipient on each line.
func ParseRecipients(file []byte) (recipients []Recipient, err error) {
	for _, line := range Lines(file) {
		var r Recipient
		if err := r.UnmarshalText([]byte(line.Text)); err != nil {
			return nil, fmt.Errorf("line %d: %w", line.Number, err)
		}
		recipients = append(recipients, r)
	}
	if len(recipients) == 0 {
		return nil, errors.New("it holds no recipient")
	}
	return recipients, nil
}

// Audience names a set of recipients, in whatever order. It is empty for none.
func Audience(recipients []Recipient) string {
	if len(recipients) == 0 {
		return ""
	}
	texts := make([]string, len(recipients))
	for i, r := range recipients {
		texts[i] = r.text
	}
	slices.Sort(texts)
	sum := sha256.Sum256([]byte(strings.Join(slices.Compact(texts), "\n")))
	return hex.EncodeToString(sum[:8])
}

// ParseIdentities reads a file of secret keys, as age-keygen writes it.
func ParseIdentities(file []byte) (identities []age.Identity, err error) {
	for _, line := range Lines(file) {
		parsed, err := age.ParseIdentities(strings.NewReader(strings.ToUpper(line.Text)))
		if err != nil && IsIdentity(line.Text) {
			return nil, fmt.Errorf("line %d: the secret key is mistyped or cut short", line.Number)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: it is not a secret age key, which starts with %s", line.Number, identityPrefix)
		}
		identities = append(identities, parsed...)
	}
	if len(identities) == 0 {
		return nil, errors.New("it holds no secret key")
	}
	return identities, nil
}

// NewIdentity returns the file of a new secret key, and its recipient.
func NewIdentity() (file []byte, recipient string, err error) {
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		return nil, "", fmt.Errorf("generate an age key: %w", err)
	}
	recipient = identity.Recipient().String()
	return fmt.Appendf(nil, "# public key: %s\n%s\n", recipient, identity), recipient, nil
}
