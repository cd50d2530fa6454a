// Package keys reads and writes the two kinds of key that a replica needs: the
// machine's own, which signs, and people's age keys, to which it encrypts. It
// does no I/O, and no error repeats what may be a secret.
package keys

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base32"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
)

// MaxFileSize is the largest file of keys.
const MaxFileSize = 256 << 10

// Signer is the public key of a machine.
type Signer [ed25519.PublicKeySize]byte

// SignerPrefix starts a Signer's text. The rest is base32, which can be typed
// at a console in either case.
const SignerPrefix = "sc1"

var signerEncoding = base32.StdEncoding.WithPadding(base32.NoPadding)

// SignerOf returns the public half of a machine's key.
func SignerOf(key ed25519.PrivateKey) Signer { return Signer(key.Public().(ed25519.PublicKey)) }

func (s Signer) String() string {
	return SignerPrefix + strings.ToLower(signerEncoding.EncodeToString(s[:]))
}

// MarshalText implements encoding.TextMarshaler.
func (s Signer) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler. It also reads a file that holds one key.
func (s *Signer) UnmarshalText(text []byte) error {
	lines := Lines(text)
	if len(lines) != 1 {
		return errNotSigner
	}
	digits, ok := strings.CutPrefix(strings.ToLower(lines[0].Text), SignerPrefix)
	key, err := signerEncoding.DecodeString(strings.ToUpper(digits))
	if !ok || err != nil || len(key) != len(s) {
		return errNotSigner
	}
	*s = Signer(key)
	return nil
}

var errNotSigner = errors.New("it is not a machine's public key, which is " + SignerPrefix + " and 52 more letters and digits")

// NewMachineKey returns the text of a new key: PKCS #8 in PEM, as openssl reads it.
func NewMachineKey() ([]byte, error) {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, fmt.Errorf("generate the machine's key: %w", err)
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, fmt.Errorf("encode the machine's key: %w", err)
	}
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), nil
}

// ParseMachineKey is the reverse of NewMachineKey.
func ParseMachineKey(text []byte) (ed25519.PrivateKey, error) {
	var tidy []byte
	for _, line := range Lines(text) {
		tidy = append(append(tidy, line.Text...), '\n')
	}
	if block, _ := pem.Decode(tidy); block != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if key, ok := parsed.(ed25519.PrivateKey); ok {
			return key, nil
		}
	}
	return nil, errors.New("it is not an Ed25519 private key in PEM")
}
