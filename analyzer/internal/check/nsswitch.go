package check

import (
	"slices"
	"strings"
)

const nsswitchPath = "/etc/nsswitch.conf"

// lookupOrder is one line of nsswitch.conf.
type lookupOrder struct {
	line      int
	database  string
	sources   []string
	badAction bool
}

// parseNsswitch follows the GNU C library, for which since 2.33 a "#" within a
// line starts no comment: what follows are more sources, which do not exist.
func parseNsswitch(text string) (orders []lookupOrder) {
	for number, line := range settings(text) {
		end := strings.IndexAny(line+":", ": \t")
		order := lookupOrder{line: number, database: line[:end]}
		for rest := strings.TrimLeft(line[end:], ": \t"); rest != ""; {
			sources, actions, opened := strings.Cut(rest, "[")
			order.sources = append(order.sources, fields(sources)...)
			var closed bool
			actions, rest, closed = strings.Cut(actions, "]")
			order.badAction = order.badAction || opened && (!closed || !validActions(actions))
		}
		orders = append(orders, order)
	}
	return orders
}

func validActions(text string) bool {
	parts := fields(strings.ReplaceAll(strings.ToLower(text), "=", " = "))
	for action := range slices.Chunk(parts, 3) {
		if len(action) < 3 || !words(" success notfound unavail tryagain ").has(strings.TrimPrefix(action[0], "!")) ||
			action[1] != "=" || !words(" return continue merge ").has(action[2]) {
			return false
		}
	}
	return len(parts) > 0
}

// nameSources returns where a database is looked up. The last line for it counts.
func (p *pass) nameSources(database string) (sources []string) {
	text, _ := p.Read(nsswitchPath) // checkNsswitch reports a failure
	for _, order := range parseNsswitch(text) {
		if order.database == database {
			sources = order.sources
		}
	}
	return sources
}

// intended drops what was meant as a comment.
func intended(sources []string) []string {
	if i := slices.IndexFunc(sources, func(source string) bool { return source[0] == '#' }); i >= 0 {
		return sources[:i]
	}
	return sources
}

// hasDirectoryService reports whether accounts may come from elsewhere than the local files.
func (p *pass) hasDirectoryService() bool {
	return slices.ContainsFunc(slices.Concat(intended(p.nameSources("passwd")), intended(p.nameSources("group"))), func(source string) bool {
		if source == "systemd" {
			return p.holdsFiles("/etc/userdb") || p.holdsFiles("/var/lib/systemd/home")
		}
		return !words(" files compat mymachines ").has(source)
	})
}

func checkNsswitch(p *pass) {
	const (
		accountDatabases words = " passwd group shadow "
		libcDatabases          = accountDatabases + "gshadow hosts networks protocols services ethers rpc netgroup aliases initgroups publickey "
		localSources     words = " files compat "
		copiedSources    words = " sss db cache altfiles usrfiles tcb " // these may serve the local accounts too
		hostSources      words = " files dns resolve myhostname mymachines nis sss ldap db wins "
	)
	text, _ := p.text(nsswitchPath)
	for _, order := range parseNsswitch(text) {
		where := atLine(nsswitchPath, order.line)
		switch {
		case order.badAction && libcDatabases.has(order.database):
			p.add(Blocker, where, "an action in brackets is malformed: the C library rejects the file, and no user can be looked up")
		case accountDatabases.has(order.database) && !slices.ContainsFunc(p.nameSources(order.database), localSources.has):
			severity := Blocker
			if slices.ContainsFunc(order.sources, copiedSources.has) {
				severity = Warning
			}
			p.add(severity, where, `%s is not looked up in "files": local accounts cannot log in or use sudo`, order.database)
		case order.database == "hosts":
			for _, source := range intended(order.sources) {
				if meant, slip := hostSources.nearest(source); slip && meant != source && source != "mdns" {
					p.add(Warning, where, "unknown source %s (%s?): host names may not resolve", quote(source), meant)
				}
			}
		}
	}
}
