package redact

import (
	"path"
	"strings"
	"unicode/utf8"
)

// secretFileRecord returns how to read a file whose name says that it holds
// secrets, or nil for any other. In such a file the burden of proof is reversed:
// what is not known to be a label or a comment is masked.
func secretFileRecord(dir, file, content string) record {
	for _, ext := range [...]string{"~", "-", ".bak", ".old", ".orig", ".dpkg-old", ".rpmsave", ".txt", ".csv", ".env", ".yaml", ".yml", ".json"} {
		if stem := strings.TrimSuffix(file, ext); stem != "auth" || ext != ".txt" {
			file = stem
		}
	}
	n := name(strings.TrimRight(file, "0123456789"))
	read := secretValue
	switch {
	case strings.Contains(file, "public"), n.endsIn(".pub", "pubkey", "pubkeys", "authorizedkeys", "trustedkeys", "hostkeys", "hotkeys"), file == "bind.keys":
		return nil
	case n.endsIn("secrets", "passwords", "tokens", "credentials", "creds", "authkeys"), n.endsInPart("keys"):
		read = secretRow
	case classify(file) == secretName, n.endsIn("credential"), n.endsInPart("cred"), path.Ext(file) == ".auth", file == "auth.txt":
	case strings.Contains(dir, "/openvpn/") && n.endsIn("auth", "login"), strings.HasSuffix(dir, "/credstore/"):
	case n.endsIn("key", "keyfile", "keytab", "cookie"): // but not PEM, a DNSKEY or a key block
		if strings.Contains(dir, "/apt/") {
			return nil
		}
		if utf8.ValidString(content) && contains(strings.TrimSpace(content), blank) {
			return nil
		}
	case !mentionsSecret(file):
		return nil
	}
	switch {
	case !utf8.ValidString(content): // raw key material has no comments
		return func(line string) (start, end int, ok bool) { return 0, len(line), true }
	case hasAnyPrefix(content, "-----BEGIN CERTIFICATE", "-----BEGIN PUBLIC KEY", "-----BEGIN PGP PUBLIC KEY"):
		return nil
	}
	return read
}

// mentionsSecret reports whether a file is named like password-db or token.prod,
// unless its extension makes it settings or documentation about one.
func mentionsSecret(file string) bool {
	return containsAny(file, "password", "passwd", "secret", "token") && !strings.Contains(file, ".conf.") && !equalsAnyFold(path.Ext(file),
		".conf", ".cfg", ".cnf", ".cf", ".ini", ".toml", ".xml", ".properties", ".local", ".rules", ".policy", ".module", ".desktop", ".service", ".path", ".j2", ".tmpl", ".md", ".html", ".pem", ".crt")
}

// holdsRules reports whether a directory's files are named for the program or
// topic that they govern, as pam.d/common-password is.
func holdsRules(dir string) bool {
	return containsAny(dir, "/pam.d/", "/pam-configs/", "/authselect/", "/apparmor.d/", "/logcheck/", "/sudoers.d/", "/logrotate.d/", "/cron.",
		"/bash_completion.d/", "/systemd/system/", "/systemd/user/", "-available/", "-enabled/", "/xdg/", "/console-setup/")
}

// secretRow is a line of a table: a label, such as an account, a key's number or
// a setting's name, and then the secret.
func secretRow(line string) (start, end int, ok bool) {
	first, _ := skipLeader(line)
	label, from := cutLabel(line, first)
	value := strings.Trim(line[from:], `"',`)
	switch {
	case isProse(line), isHeading(line), first == len(line), isPublicKey(line), strings.Contains(line, "-----BEGIN"), hasAnyPrefix(line[first:], "-----END"):
		return 0, 0, false
	case strings.Trim(line, "{}[], \t") == "", line == "---", line[0] == '[' && line[len(line)-1] == ']' && all(line[1:len(line)-1], nameByte|blank):
		return 0, 0, true
	case label == "", looksRandom(label) && classify(label) == innocentName && !strings.Contains(label, "://"):
		return first, len(line), true
	case classify(label) == secretName && mayOpenBlock(line[from:], value):
		return 0, 0, false
	case isPublicLabel(label) && containsAny(line[:from], "=", ": ") && !strings.ContainsAny(value, " \t%:,;"), isPath(value) && !contains(value, blank):
		return 0, 0, false
	}
	return from, len(line), true
}

// mayOpenBlock reports whether a value, given as written and unquoted, may go on in later lines.
func mayOpenBlock(written, value string) bool {
	isYAMLIndicator := len(value) <= 2 && hasAnyPrefix(value, "|", ">")
	return value == "" || isYAMLIndicator || hasAnyPrefix(written, `"""`, "'''")
}

// secretValue is a line of a file that holds one secret. Since that may contain
// any separator, only a name that is plainly a setting's counts as a label.
func secretValue(line string) (start, end int, ok bool) {
	start, end, ok = secretRow(line)
	first, _ := skipLeader(line)
	label, _ := cutLabel(line, first)
	isSetting := strings.ContainsAny(line[first:max(first, start)], "=:") && isKnownLabel(label)
	if ok && end > 0 && !isSetting {
		start = first
	}
	return start, end, ok
}

// cutLabel returns the label at i and where its value starts, or "" and i.
func cutLabel(line string, i int) (label string, from int) {
	n := strings.IndexAny(line[i:], ":= \t")
	if n >= 0 && strings.HasPrefix(line[i+n:], "://") {
		n = until(line, i, blank) - i
	}
	if n <= 0 || strings.Trim(line[i+n:], "=") == "" { // base64's padding is no separator
		return "", i
	}
	label = strings.Trim(line[i:i+n], `"'`)
	from = span(line, i+n, blank)
	isURLWithAccount := strings.Contains(label, "://") && strings.Contains(label, "@")
	if isURLWithAccount || strings.Contains(label, ",") {
		return "", i
	}
	if c := at(line, from); c == ':' || c == '=' {
		from = span(line, from+1, blank)
	}
	return label, from
}

func isKnownLabel(label string) bool { return classify(label) != innocentName || isPublicLabel(label) }

// isPublicLabel reports whether a setting only says whose the secret is.
func isPublicLabel(label string) bool {
	return name(label).endsIn("user", "username", "login", "domain", "workgroup", "host", "region", "keyid", "email")
}

// isHeading tells "# Examples" and "# ----" from a secret that is commented out.
func isHeading(line string) bool {
	text, ok := strings.CutPrefix(line, "# ")
	if !ok {
		return false
	}
	isCapitalisedWord := is(at(text, 0), upper) && span(text, 1, lower) == len(text)
	return isCapitalisedWord || !contains(text, alphanumeric)
}

func isPublicKey(line string) bool {
	return containsAny(line, " AAAAB3Nza", " AAAAC3Nza", " AAAAE2Vj", " AAAAGnNr", " AAAAInNr", "DNSKEY")
}
