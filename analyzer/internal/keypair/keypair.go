// Package keypair tells which certificates and public keys go with which private
// keys. It compares the public keys themselves, and never a file's name. It does no I/O.
package keypair

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

// ID is equal for the two halves of one key pair, whatever formats they are in.
type ID string

// Public is what a certificate, a chain or a public key file holds.
type Public struct {
	// IDs are the keys that the file is for. The authorities further down a chain are not among them.
	IDs   []ID
	certs []*x509.Certificate
}

// ReadPublic reads X.509 certificates in PEM or DER, a PEM public key, or an SSH public
// key or certificate. The SSH forms count only in a file that ends in ".pub", since the
// same line in authorized_keys grants access and is no half of a pair.
func ReadPublic(path string, content []byte) Public {
	var public Public
	if strings.HasSuffix(path, ".pub") {
		key, _, _, _, err := ssh.ParseAuthorizedKey(content)
		if err == nil {
			public.IDs = sshID(key)
		}
	}
	for _, block := range blocks(content) {
		if block.Type == "PUBLIC KEY" {
			key, _ := x509.ParsePKIXPublicKey(block.Bytes)
			public.IDs = append(public.IDs, idOf(key)...)
			continue
		}
		cert, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			continue
		}
		if len(public.certs) == 0 || !cert.IsCA {
			public.IDs = append(public.IDs, idOf(cert.PublicKey)...)
		}
		public.certs = append(public.certs, cert)
	}
	return public
}

// Issued reports whether one of p's certificates has signed the first of another file's.
func (p Public) Issued(other Public) bool {
	if len(other.certs) == 0 {
		return false
	}
	leaf := other.certs[0]
	return slices.ContainsFunc(p.certs, func(issuer *x509.Certificate) bool {
		return bytes.Equal(issuer.RawSubject, leaf.RawIssuer) && leaf.CheckSignatureFrom(issuer) == nil
	})
}

// ReadPrivate returns the IDs of the private keys in a file. A PEM key under a
// passphrase has none, while one in OpenSSH's own format has.
func ReadPrivate(content []byte) []ID {
	var ids []ID
	for _, block := range blocks(content) {
		if block.Type != "OPENSSH PRIVATE KEY" {
			ids = append(ids, privateID(parseDER(block.Bytes))...)
			continue
		}
		key, err := ssh.ParseRawPrivateKey(pem.EncodeToMemory(block))
		locked, isLocked := errors.AsType[*ssh.PassphraseMissingError](err)
		if isLocked {
			ids = append(ids, sshID(locked.PublicKey)...)
		} else if err == nil {
			ids = append(ids, privateID(key)...)
		}
	}
	return ids
}

// blocks returns a file's PEM blocks or, if it may be DER, the whole file as one.
func blocks(content []byte) []*pem.Block {
	const sequence = 0x30
	var found []*pem.Block
	for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
		found = append(found, block)
	}
	if len(found) == 0 && len(content) > 0 && content[0] == sequence {
		return []*pem.Block{{Bytes: content}}
	}
	return found
}

// parseDER returns nil unless der is a private key in PKCS #8, PKCS #1 or SEC 1.
func parseDER(der []byte) crypto.PrivateKey {
	key, err := x509.ParsePKCS8PrivateKey(der)
	if err == nil {
		return key
	}
	rsaKey, err := x509.ParsePKCS1PrivateKey(der)
	if err == nil {
		return rsaKey
	}
	ecKey, err := x509.ParseECPrivateKey(der)
	if err != nil {
		return nil
	}
	return ecKey
}

func privateID(key crypto.PrivateKey) []ID {
	signer, ok := key.(crypto.Signer)
	if !ok {
		return nil
	}
	return idOf(signer.Public())
}

func sshID(key ssh.PublicKey) []ID {
	if cert, ok := key.(*ssh.Certificate); ok {
		key = cert.Key
	}
	plain, ok := key.(ssh.CryptoPublicKey)
	if !ok {
		return nil
	}
	return idOf(plain.CryptoPublicKey())
}

// idOf returns nothing for a kind of key that it does not know.
func idOf(key crypto.PublicKey) []ID {
	der, err := x509.MarshalPKIXPublicKey(key)
	if err != nil {
		return nil
	}
	return []ID{ID(der)}
}
