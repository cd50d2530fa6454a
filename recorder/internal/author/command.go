package author

import (
	"path"
	"slices"
	"strings"

	"smartconfig/shared/entry"
	"smartconfig/shared/proc"
)

// managers are the package managers. Daemons such as packagekitd are not among
// them, since one process of theirs serves many runs.
var managers = []string{
	"apt", "apt-get", "aptitude", "dpkg", "dpkg-reconfigure", "unattended-upgrade", "unattended-upgrades",
	"dnf", "dnf-3", "dnf4", "dnf5", "dnf-automatic", "microdnf", "yum", "rpm", "zypper", "pacman", "apk",
}

const (
	mask = "***"
	// longestCommand bounds what each entry of a run has to carry.
	longestCommand = 200
)

// mayBeManager takes a process's name, which may have been cut short.
func mayBeManager(name string) bool {
	return slices.ContainsFunc(managers, func(manager string) bool { return name == manager[:min(len(manager), proc.NameLimit)] })
}

// commandOf returns the label of a run, or "" if the words are not those of one.
func commandOf(name string, words []string) entry.PackageRun {
	at := indexOfProgram(words, name)
	// With edit-sources, apt only starts a person's editor.
	if at < 0 || !slices.Contains(managers, path.Base(words[at])) || slices.Contains(words, "edit-sources") {
		return ""
	}
	command := path.Base(words[at])
	for i := at + 1; i < len(words); i++ {
		word := masked(words[i], words[i-1])
		if len(command)+len(word) >= longestCommand {
			return entry.PackageRun(command + " ...")
		}
		command += " " + word
	}
	return entry.PackageRun(command)
}

// masked hides whatever in an argument could be a credential. It goes by shape,
// and so hides much that is not: every setting's value, and all of a URL but
// its host and its last name.
func masked(word, previous string) string {
	isOption := strings.HasPrefix(word, "-")
	takesSecret := strings.HasPrefix(previous, "-") && !strings.Contains(previous, "=") && soundsSecret(previous)
	isSecret := takesSecret && !strings.HasPrefix(word, "--")
	if isSecret || strings.ContainsAny(word, " \t\n") {
		return mask
	}
	scheme, address, isURL := strings.Cut(word, "://")
	if key, value, ok := strings.Cut(scheme, "="); ok {
		isSetting := isOption || slices.Contains([]string{"-o", "--option", "--setopt"}, previous) || soundsSecret(key)
		if isSetting || isURL || !isVersion(value) {
			return key + "=" + mask
		}
	}
	if isURL {
		return scheme + "://" + maskedAddress(address)
	}
	if at := strings.LastIndexByte(word, '@'); at > 0 && strings.Contains(word[:at], ":") {
		return mask + word[at:]
	}
	return word
}

// maskedAddress takes a URL without its scheme. Tokens are put in its user, its path and its query.
func maskedAddress(address string) string {
	if at := strings.LastIndexByte(address, '@'); at >= 0 {
		if strings.ContainsAny(address[:at], "/?#") {
			return mask // there is no telling where the password or the query ends
		}
		return mask + "@" + maskedAddress(address[at+1:])
	}
	if end := strings.IndexAny(address, "?#;"); end >= 0 {
		return maskedAddress(address[:end]) + address[end:end+1] + mask
	}
	host, file, _ := strings.Cut(address, "/")
	switch {
	case file == "":
		return address
	case !slices.Contains([]string{".deb", ".rpm", ".zst", ".xz", ".apk"}, path.Ext(file)):
		return host + "/" + mask
	case strings.Contains(file, "/"):
		return host + "/" + mask + "/" + path.Base(file)
	}
	return address
}

func soundsSecret(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{"pass", "pwd", "secret", "token", "key", "auth", "cred", "proxy"}, func(part string) bool {
		return strings.Contains(name, part) && !strings.Contains(name, "unauthenticated")
	})
}

// isVersion tells nginx=1.22.1-9 from a setting.
func isVersion(value string) bool {
	return value != "" && value[0] >= '0' && value[0] <= '9' && !strings.ContainsAny(value, "=@/")
}
