package redact

import (
	"path"
	"slices"
	"strings"
)

// A format is what a file's name and first line say about how to read it.
type format struct {
	syntax syntax
	record record // if set, is tried first on each line
}

// A record returns the extent of the secret in a line of fixed columns, which
// may be empty. Where ok, nothing else in the line is secret.
type record func(line string) (start, end int, ok bool)

// A syntax decides what an unquoted value means.
type syntax int

const (
	config  syntax = iota // a literal, which may run to the end of the line
	script                // an expression, or a shell word
	command               // a shell word that was already expanded
)

func formatOf(file, content string) format {
	dir, name := path.Split(strings.ToLower(file))
	// Backups such as shadow- and shadow.bak have the format of the original.
	stem := strings.TrimPrefix(name, ".")
	stem = stem[:span(stem, 0, alphanumeric)]
	inDovecot := strings.HasSuffix(dir, "/dovecot/")

	switch {
	case strings.HasPrefix(content, "#!"), strings.HasPrefix(content, "<?php"), isScriptName(name):
		return format{syntax: script}
	case stem == "netrc", strings.HasSuffix(dir, "/apt/auth.conf.d/"), strings.HasSuffix(dir, "/apt/") && stem == "auth":
		return format{record: netrcRecord}
	case inDovecot && stem == "users", inDovecot && strings.HasSuffix(name, "-users"):
		return format{record: passwordFileRecord}
	case stem == "opasswd", stem == "smbpasswd", stem == "htdigest", strings.Contains(name, "htpasswd"):
		return format{record: afterColons(1)}
	case strings.HasPrefix(name, "passwd.client"):
		return format{record: afterColons(2)}
	case stem == "pgpass":
		return format{record: afterColons(4)}
	case holdsRules(dir):
		return format{}
	case stem == "shadow":
		return format{record: shadowRecord(9)}
	case stem == "gshadow":
		return format{record: shadowRecord(4)}
	case stem == "passwd", stem == "group":
		if strings.HasSuffix(dir, "/etc/") || dir == "etc/" || stem != "passwd" {
			return format{record: accountRecord}
		}
		if !strings.Contains(content, ":") && !strings.HasSuffix(dir, "/default/") {
			return format{record: secretValue}
		}
		return format{record: passwordFileRecord}
	case strings.HasPrefix(name, "pap-secrets"), strings.HasPrefix(name, "chap-secrets"), strings.HasSuffix(name, "eap_user"):
		return format{record: afterWords(2)}
	case strings.HasPrefix(name, "sasl_passwd"), strings.HasPrefix(name, "userlist.txt"), name == "pam_radius_auth.conf", name == "pam_radius.conf":
		return format{record: afterWords(1)}
	case strings.HasSuffix(dir, "/grub.d/"), name == "grub.cfg":
		return format{syntax: script}
	}
	return format{record: secretFileRecord(dir, name, content)}
}

func isScriptName(name string) bool {
	switch path.Ext(name) {
	case ".sh", ".bash", ".zsh", ".csh", ".bashrc", ".profile", ".php", ".py", ".pl", ".rb", ".lua", ".js", ".vim", ".el":
		return true
	}
	return name == "profile" || name == "bashrc"
}

// netrcRecord is a line of a .netrc, whose words come in any order and may be
// broken over lines anywhere.
func netrcRecord(line string) (start, end int, ok bool) {
	first, _ := skipLeader(line)
	if isProse(line) {
		return 0, 0, false
	}
	for i := first; i < len(line); i = skipWords(line, i, 1) {
		if equalsAnyFold(line[i:until(line, i, blank)], "password", "passwd", "account") {
			return skipWords(line, i, 1), len(line), true
		}
	}
	return first, len(line), !contains(line[first:], blank) && !equalsAnyFold(line[first:], "machine", "default", "login")
}

// isProse tells a comment from a record without blanks that is commented out.
func isProse(line string) bool {
	first, comment := skipLeader(line)
	return comment && contains(line[first:], blank)
}

// accountRecord is a line of shadow, gshadow, passwd or group.
func accountRecord(line string) (start, end int, ok bool) {
	name, rest, _ := strings.Cut(line, ":")
	hash, _, ok := strings.Cut(rest, ":")
	if !ok || strings.ContainsAny(strings.TrimLeft(name, "# \t")+hash, " \t") {
		return 0, 0, false
	}
	if strings.Count(name, "$") > 1 { // A lost colon has joined the hash to the name.
		return strings.IndexByte(name, '$'), len(name), true
	}
	if slices.Contains([]string{"x", "*LK*", "*NP*"}, strings.TrimLeft(hash, "!")) {
		return 0, 0, true
	}
	end = len(name) + 1 + len(hash)
	return end - len(strings.TrimLeft(hash, "!*")), end, true // a lock is no secret
}

// shadowRecord describes shadow or gshadow, whose lines have so many fields. In a
// line with more or fewer, the hash could be anywhere. Only the account's name and
// the numbers at the end are then kept.
func shadowRecord(fields int) record {
	const shortestHash = 13 // DES
	return func(line string) (start, end int, ok bool) {
		first, comment := skipLeader(line)
		if comment || strings.Count(line, ":") == fields-1 {
			start, end, ok = accountRecord(line)
			if ok || comment {
				return start, end, ok
			}
		}
		start = span(line, first, lower|digit|joiner)
		nameEnds := start < len(line) && strings.IndexByte(":$!* \t", line[start]) >= 0
		if !nameEnds || start-first >= shortestHash {
			start = first
		}
		start = len(line) - len(strings.TrimLeft(line[start:], ":!* \t"))
		end = len(strings.TrimRight(line, "0123456789:"))
		if end <= start {
			return 0, 0, true
		}
		return start, span(line, end, digit), true
	}
}

// passwordFileRecord is a line of some service's own passwd: an account record,
// or just "name:hash".
func passwordFileRecord(line string) (start, end int, ok bool) {
	if strings.Count(line, ":") == 1 && !strings.ContainsAny(line, " \t") {
		line += ":"
	}
	return accountRecord(line)
}

// afterColons describes lines whose secret is all that follows n fields.
func afterColons(n int) record {
	return func(line string) (start, end int, ok bool) {
		if isProse(line) {
			return 0, 0, false
		}
		for range n {
			i := strings.IndexByte(line[start:], ':')
			if i < 0 {
				return 0, 0, false
			}
			start += i + 1
		}
		return start, len(line), true
	}
}

// afterWords describes lines whose secret is all that follows n words.
func afterWords(n int) record {
	return func(line string) (start, end int, ok bool) {
		return skipWords(line, 0, n), len(line), !strings.HasPrefix(line, "# ")
	}
}
