package secret

import (
	"bytes"
	"encoding/base64"
)

const (
	// longestLabel is well above the longest label in use, and bounds the look at each header.
	longestLabel = 64
	// shortestLine is the width of an OpenVPN key's lines; those of the other formats are wider.
	shortestLine = 32
)

// holdsArmoredKey looks for a private key between BEGIN and END lines: PEM, OpenSSH, PGP or OpenVPN.
func holdsArmoredKey(content []byte) bool {
	before, rest, found := cut(content, "BEGIN ")
	for found {
		// A block stops at the next BEGIN, so that no byte is searched for two headers.
		var block []byte
		block, rest, found = cut(rest, "BEGIN ")
		if lead, ok := cutDashes(before); ok {
			if body, ok := cutSecretLabel(block); ok && isKeyBody(body, startsLine(lead)) {
				return true
			}
		}
		before = block
	}
	return false
}

// cutDashes removes the dashes that come before the word BEGIN or END.
func cutDashes(before []byte) (lead []byte, ok bool) {
	before = bytes.TrimSuffix(before, []byte(" ")) // as in RFC 4716
	lead = bytes.TrimRight(before, "-")
	return lead, len(before)-len(lead) >= 4
}

// startsLine reports whether nothing but indentation is on the last line of lead.
func startsLine(lead []byte) bool {
	lead = bytes.TrimRight(lead, " \t")
	return len(lead) == 0 || lead[len(lead)-1] == '\n'
}

// cutSecretLabel returns what follows a header, given what follows its BEGIN, if it announces a secret.
func cutSecretLabel(block []byte) (body []byte, ok bool) {
	label, _, closed := cut(block[:min(len(block), longestLabel)], "----")
	if !closed || !isSecretLabel(label) {
		return nil, false
	}
	return bytes.TrimLeft(block[len(label):], "-"), true
}

func isSecretLabel(label []byte) bool {
	return contains(label, "PRIVATE KEY") || contains(label, "SECRET KEY") ||
		hasPrefix(label, "OpenVPN Static key") || hasPrefix(label, "OpenVPN tls-crypt")
}

// isKeyBody tells a key from a mention of its header, by what follows the header.
func isKeyBody(body []byte, headerStartsLine bool) bool {
	// A header with a line to itself is no comment, so anything but a placeholder will do.
	text := bytes.TrimLeft(body, " \t\r\n")
	ownLine := headerStartsLine && contains(body[:len(body)-len(text)], "\n")
	if ownLine && len(text) > 0 && isAlphanumeric(text[0]) {
		return true
	}
	// Material straight after the header is a key, even one that has lost its end.
	if startsWithMaterial(skipPunctuation(body), shortestLine) {
		return true
	}
	// Otherwise words are in the way, such as "Proc-Type:" or an "echo" on each line.
	for inside, rest, found := cut(body, "END "); found; inside, rest, found = cut(rest, "END ") {
		if _, isFooter := cutDashes(inside); isFooter {
			return containsMaterial(body[:len(body)-len(rest)], shortestLine)
		}
	}
	return false
}

// holdsEncodedArmor looks for an armored key that was encoded in base64 once more, as in a
// Kubernetes secret or a cloud-init file.
func holdsEncodedArmor(content []byte) bool {
	const (
		marker     = "LS0tLS1CRUdJ" // "-----BEGI"
		sampleSize = 48             // holds the rest of any header
	)
	for rest := range after(content, marker) {
		if len(rest) < sampleSize {
			break
		}
		var header [sampleSize]byte
		// On an error, such as at the end of a wrapped line, n still counts what came before it.
		n, _ := base64.StdEncoding.Decode(header[:], rest[:sampleSize])
		if isSecretLabel(bytes.TrimPrefix(header[:n], []byte("N "))) {
			return true
		}
	}
	return false
}
