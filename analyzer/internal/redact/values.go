package redact

import (
	"path"
	"strings"
)

// maxJudged bounds how much of a value is read to decide whether it is a secret.
const maxJudged = 128

// isSwitch reports whether a value only turns something on or says where
// secrets come from.
func isSwitch(value string) bool {
	return equalsAnyFold(value, "yes", "no", "true", "false", "on", "off", "0", "1", "-1", "none", "null", "nil", "~",
		"enabled", "disabled", "auto", "ask", "prompt", "required", "optional", "!", "!!", "...")
}

// isPath reports whether a value names a file. A slash is not enough, since one
// base64 key in 64 starts with one.
func isPath(value string) bool {
	if at(value, 0) != '/' {
		return hasAnyPrefix(value, "./", "../", "~/", "file:") || equalsAnyFold(path.Ext(value), ".pem", ".key", ".p12")
	}
	return hasAnyPrefix(value[1:], "etc/", "var/", "run/", "usr/", "home/", "root/", "opt/", "srv/", "dev/",
		"bin/", "sbin/", "lib/", "tmp/", "mnt/", "boot/", "proc/", "path/")
}

// isReference reports whether a value stands for one that is kept elsewhere.
func (s syntax) isReference(value string) bool {
	if hasAnyPrefix(value, "${", "$(", "`", "{{", "{%", "<%", "%(", "%{", "#{", "!secret ", "!vault ") {
		return true
	}
	switch at(value, 0) {
	case '$':
		end := span(value, 1, nameByte)
		if s == script {
			return !isCryptHash(value)
		}
		// Outside a script, "$ecret1" is likelier a password than a variable.
		if end < len(value) {
			return is(at(value, 1), letter) && hasAnyPrefix(value[end:], "/", "::")
		}
		variable := value[1:]
		return all(variable, upper|digit|joiner) || strings.Contains(variable, "_") || isEnglish(variable)
	case '%':
		return len(value) == 2 // printf's %s, systemd's %i
	case '<':
		return strings.HasSuffix(value, ">") && all(value[1:len(value)-1], letter|joiner|blank) // <your password>
	}
	return false
}

// isWord reports whether text could be a word of a sentence.
func isWord(text string) bool {
	text = strings.TrimRight(strings.TrimLeft(text, "(['\"`"), ".,:;!?)]'\"`")
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("-/'_.,:(", r) }) {
		const longestNumber = 3
		if all(part, digit) {
			if len(part) > longestNumber {
				return false
			}
		} else if !all(part[1:], lower) && !all(part, upper) {
			return false
		}
	}
	return true
}

// looksRandom reports whether a value could be generated key material, as
// opposed to a name, a path or a number.
func looksRandom(value string) bool {
	const minLength, minRun = 16, 10
	if len(value) < minLength || !contains(value, digit) || hasAnyPrefix(value, "0x", "ssh-", "ecdsa-") || strings.Contains(value, "://") {
		return false
	}
	if len(value) >= 2*minLength && strings.Trim(value, "0123456789abcdef") == "" {
		return true
	}
	changes := 0
	for i := 1; i < len(value); i++ {
		if is(value[i], alphanumeric) && classes[value[i]] != classes[value[i-1]] {
			changes++
		}
	}
	return changes >= min(len(value)/4, minRun) && strings.Count(value, " ") <= len(value)/minLength
}

func isBase64(value string) bool {
	return len(value) >= 8 && len(value)%4 == 0 && all(value, alphanumeric|encoding) && !strings.ContainsAny(strings.TrimRight(value, "="), "=$")
}

// isEncodedKey reports whether a value is 128 bits or more in padded base64,
// which tells a key even where chance has left it without a digit.
func isEncodedKey(value string) bool {
	return len(value) >= 24 && strings.HasSuffix(value, "=") && isBase64(value)
}
