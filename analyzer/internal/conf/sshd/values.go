package sshd

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"smartconfig/analyzer/internal/conf"
)

// Fault is why sshd would refuse a directive. The zero Fault is none.
type Fault struct {
	// Reason completes a sentence that starts with the keyword. It quotes no value.
	Reason conf.Fault
	// Name, if set, is a keyword or algorithm that some builds of sshd may have.
	Name string
	// Recent is set if newer ones are known to.
	Recent bool
}

// Known reports whether some sshd has the directive's keyword.
func (d Directive) Known() bool { return Keywords.Has(d.Keyword) }

// Global reports whether the directive is barred from Match blocks.
func (d Directive) Global() bool { return global.Has(d.Keyword) }

// Check judges a directive with a known keyword, apart from where it stands.
func (d Directive) Check() Fault {
	single := flags.Has(d.Keyword) || numbers.Has(d.Keyword) || times.Has(d.Keyword) || singles.Has(d.Keyword)
	noValue := Fault{Reason: conf.Faultf("sshd/no-value", "has no value")}
	switch {
	case d.OpenQuote:
		return Fault{Reason: conf.Faultf("sshd/open-quote", "has a quote that is not closed")}
	case d.raw == "":
		return noValue
	case recent.Has(d.Keyword):
		return Fault{Reason: conf.Faultf("sshd/keyword-too-new", "is not known to this sshd"), Name: d.Keyword, Recent: true}
	case ignored.Has(d.Keyword):
		return Fault{}
	case d.Keyword == "match":
		_, reason := d.Criteria()
		return Fault{Reason: reason}
	case len(d.Args) == 0 && !single:
		return Fault{}
	case len(d.Args) == 0 || d.Args[0] == "":
		return noValue
	case single && len(d.Args) > 1:
		return Fault{Reason: conf.Faultf("sshd/many-values", "takes only one value")}
	case choices(d.Keyword) != "":
		value := d.Args[0]
		if d.Keyword != "permittunnel" { // the only one whose case matters
			value = strings.ToLower(value)
		}
		if !choices(d.Keyword).Has(value) {
			return Fault{Reason: conf.Faultf("sshd/bad-choice", "must be one of %s", choices(d.Keyword).Listed())}
		}
	case algorithms(d.Keyword) != "":
		return d.checkAlgorithms()
	case !d.validValue():
		return Fault{Reason: conf.Faultf("sshd/bad-value", "has a value that it does not take")}
	}
	return Fault{}
}

func (d Directive) checkAlgorithms() (fault Fault) {
	list, known := d.Args[0], algorithms(d.Keyword)
	if list[0] == '-' {
		return Fault{}
	}
	if list[0] == '+' || list[0] == '^' {
		list = list[1:]
	}
	wildcards := known.Continues("ssh-")
	for name := range strings.SplitSeq(list, ",") {
		if name == "" && list != "" {
			break // sshd reads no further
		}
		fits := func(algorithm string) bool { return Matches(strings.TrimPrefix(name, "!"), algorithm) }
		matched := wildcards && slices.ContainsFunc(slices.Collect(known.All()), fits)
		if matched || known.Has(name) {
			continue
		}
		fault = Fault{Reason: conf.Faultf("sshd/unknown-algorithm", "names an unknown algorithm"), Name: name, Recent: recentAlgorithms.Has(name)}
		if !fault.Recent {
			break
		}
	}
	return fault
}

func (d Directive) validValue() bool {
	value := d.Args[0]
	all := func(valid func(string) bool) bool {
		return !slices.ContainsFunc(d.Args, func(arg string) bool { return arg == "" || !valid(arg) })
	}
	switch d.Keyword {
	case "port":
		_, ok := Port(value)
		return ok
	case "listenaddress":
		_, ok := ListenPort(value)
		if len(d.Args) == 3 {
			return ok && d.Args[1] == "rdomain"
		}
		return ok && len(d.Args) == 1
	case "subsystem":
		return len(d.Args) > 1
	case "maxstartups":
		return validStartups(value)
	case "authorizedkeyscommand", "authorizedprincipalscommand":
		return value[0] == '/' || strings.EqualFold(d.raw, "none")
	case "acceptenv":
		return all(func(name string) bool { return !strings.Contains(name, "=") })
	case "setenv":
		return all(func(pair string) bool { return strings.Contains(pair, "=") })
	case "authenticationmethods":
		return slices.Equal(d.Args, []string{"any"}) || all(validMethods)
	case "permitopen":
		return value == "any" || value == "none" || all(func(target string) bool {
			colon := strings.LastIndexByte(target, ':')
			_, ok := Port(target[colon+1:])
			validPort := ok || target[colon+1:] == "*"
			return colon >= 0 && validPort
		})
	case "rekeylimit":
		validSize := value == "default" || strings.Trim(value, "0123456789.BKMGTbkmgt") == ""
		validTime := len(d.Args) == 1 || d.Args[1] == "none" || isTime(d.Args[1])
		return len(d.Args) <= 2 && validSize && validTime
	case "unusedconnectiontimeout":
		return value == "none" || isTime(value)
	case "allowusers", "denyusers":
		return all(func(pattern string) bool {
			_, hosts, _ := strings.Cut(pattern, "@")
			return validNetworks(hosts)
		})
	}
	if numbers.Has(d.Keyword) {
		number, err := strconv.ParseInt(value, 10, 32)
		return err == nil && number >= 0
	}
	return !times.Has(d.Keyword) || isTime(value)
}

// Port reads a port number. A service's name, which only the machine can look up, gives zero, except for ssh.
func Port(text string) (port int, ok bool) {
	if text == "ssh" {
		return 22, true
	}
	port, err := strconv.Atoi(text)
	if err != nil {
		return 0, len(text) > 2 && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz-") == "" && text != "yes"
	}
	return port, port > 0 && port <= 65535
}

// ListenPort reads a ListenAddress, and returns its port or else zero.
func ListenPort(text string) (port int, ok bool) {
	if _, err := netip.ParseAddr(text); err == nil {
		return 0, true
	}
	host := text
	if colon := strings.LastIndexByte(text, ':'); colon > strings.LastIndexByte(text, ']') {
		port, ok = Port(text[colon+1:])
		if !ok {
			return 0, false
		}
		host = text[:colon]
	}
	_, err := netip.ParseAddr(strings.Trim(host, "[]"))
	numeric := strings.Count(host, ".") >= 3 && strings.Trim(host, "0123456789.") == ""
	isName := host != "" && !numeric && !strings.ContainsAny(host, "/,:")
	return port, isName || err == nil
}

func isTime(text string) bool {
	text = strings.TrimPrefix(text, "+")
	afterDigit := false
	for _, c := range []byte(text) {
		digit := c >= '0' && c <= '9'
		unit := afterDigit && strings.IndexByte("smhdwSMHDW", c) >= 0
		if !digit && !unit && c != '.' {
			return false
		}
		afterDigit = digit
	}
	return text != ""
}

// validStartups takes START or START:RATE:FULL. Like sshd, it reads numbers for as long as there are any.
func validStartups(text string) bool {
	var n []int
	for part := range strings.SplitSeq(text, ":") {
		digits := part[:len(part)-len(strings.TrimLeft(strings.TrimPrefix(part, "+"), "0123456789"))]
		number, err := strconv.Atoi(digits)
		if err != nil {
			break
		}
		n = append(n, number)
		if digits != part {
			break
		}
	}
	if len(n) == 1 {
		return n[0] > 0
	}
	return len(n) >= 3 && n[0] > 0 && n[0] <= n[2] && n[1] >= 1 && n[1] <= 100
}

// MethodKeyword returns the keyword that turns on one of AuthenticationMethods' methods.
func MethodKeyword(method string) string {
	switch name, _, _ := strings.Cut(method, ":"); name {
	case "publickey":
		return "pubkeyauthentication"
	case "keyboard-interactive":
		return "kbdinteractiveauthentication"
	case "gssapi-with-mic", "gssapi-keyex":
		return "gssapiauthentication"
	case "password", "hostbased":
		return name + "authentication"
	case "none":
		return "permitemptypasswords"
	}
	return ""
}

func validMethods(list string) bool {
	return !slices.ContainsFunc(strings.Split(strings.TrimSuffix(list, ","), ","), func(method string) bool { return MethodKeyword(method) == "" })
}
