package secret

import "bytes"

// shortestValue is the length of a 96-bit key in base64. It is above that of the words, such as
// DATA+OMITTED, that tools print in place of one.
const shortestValue = 16

// holdsAgeKey looks for an age identity, classic or post-quantum.
func holdsAgeKey(content []byte) bool {
	for rest := range after(content, "AGE-SECRET-KEY-") {
		rest = bytes.TrimPrefix(rest, []byte("PQ-"))
		if hasPrefix(rest, "1") && startsWithMaterial(rest[1:], shortestValue) {
			return true
		}
	}
	return false
}

// holdsDNSSECKey looks for the private key file of BIND, ldns and Knot: its format line, and a
// private field with a value.
func holdsDNSSECKey(content []byte) bool {
	if !contains(content, "Private-key-format:") {
		return false
	}
	for _, field := range [...]string{"Key:", "PrivateExponent:", "Private_value(x):", "GostAsn1:"} {
		for rest := range after(content, field) {
			if startsWithMaterial(skipPunctuation(rest), shortestValue) {
				return true
			}
		}
	}
	return false
}

// holdsKubeconfigKey looks for a client-key-data field with a value, in YAML or JSON.
func holdsKubeconfigKey(content []byte) bool {
	// Most searching is for a needle's first byte, and "k" is rarer than "c".
	for rest := range after(content, "key-data") {
		if !bytes.HasSuffix(content[:len(content)-len(rest)], []byte("client-key-data")) {
			continue
		}
		if value, ok := cutColon(rest); ok && startsWithMaterial(skipPunctuation(value), shortestValue) {
			return true
		}
	}
	return false
}

// holdsPrivateJWK looks for a key type together with a private member: "d" of an RSA or elliptic
// curve key, or "k" of a symmetric one. The quotes may be escaped, as in JSON within JSON.
func holdsPrivateJWK(content []byte) bool {
	if !contains(content, "kty") || !contains(content, `"kty`) {
		return false
	}
	for _, member := range [...]string{`"d`, `"k`} {
		for rest := range after(content, member) {
			value, ok := cutColon(rest)
			if ok && isBase64URLString(value) {
				return true
			}
		}
	}
	return false
}

// cutColon returns what follows a field's colon, given what follows its name.
func cutColon(rest []byte) (value []byte, ok bool) {
	return bytes.CutPrefix(bytes.TrimLeft(rest, "\\\"' \t\r\n"), []byte(":"))
}

// isBase64URLString reports whether a JSON value starts as a string of key material does.
func isBase64URLString(value []byte) bool {
	text, ok := bytes.CutPrefix(bytes.TrimLeft(value, "\\ \t\r\n"), []byte(`"`))
	if !ok || len(text) < shortestValue {
		return false
	}
	for _, c := range text[:shortestValue] {
		if !isBase64(c) && c != '-' && c != '_' {
			return false
		}
	}
	return true
}
