package entry

import "crypto/sha256"

// Blank reports whether a file's hash is that of nothing but zeros, which is how a
// power cut can leave it. It is false for a file of more than 8 MiB.
func (s State) Blank() bool {
	const largest = 8 << 20
	if !s.Kind.Regular() || s.Size == 0 || s.Size > largest {
		return false
	}
	var zeros [4096]byte
	digest := sha256.New()
	for left := s.Size; left > 0; left -= int64(len(zeros)) {
		digest.Write(zeros[:min(left, int64(len(zeros)))])
	}
	return Hash(digest.Sum(nil)) == s.Hash
}
