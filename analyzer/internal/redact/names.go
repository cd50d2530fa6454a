package redact

import "strings"

// A nameKind says what a setting's name promises of its value.
type nameKind int

const (
	innocentName nameKind = iota
	keyName               // secret if the value looks random: "key", "auth"
	secretName            // "password", "db_pass", "apiKey"
)

// classify judges a name by how it ends, which tells db_password, a secret,
// from password_file and PasswordAuthentication, which are about one.
func classify(word string) nameKind {
	for len(word) > 0 && !is(word[len(word)-1], letter) { // password2, wep_key0
		word = word[:len(word)-1]
	}
	if len(word) < 2 {
		return innocentName
	}
	n := name(word)
	switch word[len(word)-1] | 0x20 { // spares most words every comparison
	case 'a':
		return secretIf(n.endsIn("clientkeydata", "secretdata"))
	case 'd':
		if n.equals("shared") {
			return keyName
		}
		return secretIf(n.endsIn("password", "passwd", "pwd", "secretid") && !n.endsIn("nopasswd", "htpasswd") &&
			!equalsAnyFold(word, "chpasswd", "gpasswd", "kpasswd", "mkpasswd", "smbpasswd"))
	case 'e':
		if n.equals("private") {
			return keyName
		}
		return secretIf(n.endsIn("passphrase", "passcode", "secretkeybase"))
	case 'g':
		return secretIf(n.equals("keystring"))
	case 'h':
		if n.endsIn("passwordhash", "passwdhash", "masterauth") {
			return secretName
		}
		return keyIf(n.endsIn("auth"))
	case 'k':
		return secretIf(n.endsIn("psk", "authtok", "mkacak"))
	case 'l':
		return keyIf(n.endsIn("credential"))
	case 'm':
		return secretIf(n.equals("passlm"))
	case 'n':
		if n.endsIn("token", "passwordin") {
			return secretName
		}
		if n.endsInPart("pin") && !n.equals("pin") {
			return secretName
		}
		return keyIf(n.endsIn("authorization", "pin"))
	case 's':
		if n.endsIn("pass") {
			return secretIf(!n.endsIn("bypass", "compass", "askpass", "firstpass", "proxypass", "gipass", "grpcpass", "memcachedpass", "sshpass"))
		}
		if n.endsIn("radiussecrets", "apikeys") {
			return secretName
		}
		return keyIf(n.endsIn("passwords", "credentials", "secrets", "tokens", "keys"))
	case 't':
		if n.endsIn("secret") || n.equals("passnt") {
			return secretName
		}
		return keyIf(n.endsIn("salt") || n.equals("encrypt") || n.equals("initialmanagement"))
	case 'v':
		return secretIf(n.equals("passntlmv"))
	case 'w':
		return secretIf(n.endsInPart("pw") || n.endsIn("bindpw", "rootpw", "adminpw", "userpw", "passwordraw"))
	case 'x':
		return secretIf(n.endsIn("passwordsha256hex", "passworddoublesha1hex"))
	case 'y':
		if !n.endsIn("key") {
			return secretIf(n.endsIn("community"))
		}
		if n.endsIn("apikey", "privatekey", "privkey", "sharedkey", "secretkey", "accesskey", "authkey", "wepkey",
			"wirelesskey", "encryptionkey", "licensekey", "accountkey", "masterkey", "authenticationkey") {
			return secretName
		}
		return keyIf(!n.endsIn("publickey", "pubkey", "gpgkey", "hostkey", "sshkey", "signingkey"))
	}
	return innocentName
}

func secretIf(matched bool) nameKind {
	if matched {
		return secretName
	}
	return innocentName
}

func keyIf(matched bool) nameKind { return min(secretIf(matched), keyName) }

// A name is compared without regard to case or to the joiners in it, so that
// API_KEY, api-key and apiKey are the same.
type name string

// suffix returns where want starts at the end of n, or -1.
func (n name) suffix(want string) int {
	i := len(n)
	for j := len(want) - 1; j >= 0; j-- {
		i--
		if i > 0 && is(n[i], joiner) {
			i--
		}
		if i < 0 || n[i]|0x20 != want[j] {
			return -1
		}
	}
	return i
}

func (n name) equals(want string) bool { return n.suffix(want) == 0 }

func (n name) endsIn(suffixes ...string) bool {
	for _, s := range suffixes {
		if n.suffix(s) >= 0 {
			return true
		}
	}
	return false
}

// endsInPart is endsIn for a suffix too short to mean much inside a word.
func (n name) endsInPart(want string) bool {
	i := n.suffix(want)
	if i <= 0 {
		return i == 0
	}
	camelCase := is(n[i-1], lower) && is(n[i], upper)
	return camelCase || is(n[i-1], joiner)
}

// isEnglish reports whether a secret's name is also a word of prose.
func isEnglish(word string) bool {
	return equalsAnyFold(strings.TrimRight(word, "."), "password", "passwd", "passphrase", "passcode", "pass", "secret", "token", "community", "pwd", "pw", "psk")
}
