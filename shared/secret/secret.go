// Package secret recognises, by content and mode, the files that are fingerprint-only wherever
// they are. Package scope knows those that are so by path.
//
// A key counts however a file wraps it: indented, commented out, or inside a quoted string. Talk
// of a key does not, so each marker needs key material beside it. Where the two cannot be told
// apart the file is a secret, since a stored key is the worse mistake.
//
// Every check is linear in the content and allocates nothing.
package secret

import "strings"

// Holds reports whether the content of the regular file at path must not be stored. Of mode, only
// the permission bits count.
func Holds(path string, mode uint32, content []byte) bool {
	const othersRead = 0o004

	if len(content) == 0 || isHarmlessBinary(content) {
		return false
	}
	if mode&othersRead == 0 && mayBeRawKey(path, content) {
		return true
	}
	return isSecretFormat(content) ||
		holdsArmoredKey(content) ||
		holdsEncodedArmor(content) ||
		holdsAgeKey(content) ||
		holdsDNSSECKey(content) ||
		holdsKubeconfigKey(content) ||
		holdsPrivateJWK(content)
}

// mayBeRawKey reports whether a file could be a key that has no format to know it by.
func mayBeRawKey(path string, content []byte) bool {
	return strings.HasSuffix(path, ".key") || isBinary(content)
}
