// Package ifupdown parses one file in the format of interfaces(5), as Debian's
// ifupdown 0.8 reads it. It does no I/O.
//
// No description of a mistake quotes the file, since an option may hold a wifi password.
package ifupdown

import (
	"iter"
	"net/netip"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/conf"
	"smartconfig/shared/conftext"
)

// Path is the file that ifup starts from.
const Path = "/etc/network/interfaces"

// methods has the ways to configure an interface, by address family.
var methods = map[string]conf.Words{
	"inet":  " loopback static manual dhcp bootp tunnel ppp wvdial ipv4ll ",
	"inet6": " auto loopback static manual dhcp tunnel v4tunnel 6to4 ",
	"ipx":   " static dynamic ",
	"can":   " static ",
}

// File is what one file says, as far as its first mistake. ifup reads no further.
type File struct {
	Starts  []Start
	Stanzas []Stanza
	Sources []Source
	// Indirect is set if a mapping or a rename decides which stanza an interface gets.
	Indirect bool

	Mistake     conf.Fault
	MistakeLine int
}

// Start is an interface that an auto or allow-hotplug line names.
type Start struct {
	Line    int
	Name    string
	Hotplug bool
}

// Source is a pattern for more files, or for directories of them.
type Source struct {
	Pattern   string
	Directory bool
}

// Stanza is an iface line with its options.
type Stanza struct {
	Line                 int
	Name, Family, Method string
	// Inherits is set if it takes settings from another stanza.
	Inherits bool
	Options  []Option
}

// Option is one setting of a stanza.
type Option struct {
	Line        int
	Name, Value string
}

// Parse reads a file.
func Parse(text string) *File {
	f := new(File)
	within := "" // the keyword of the last line that was no option
	for number, words := range statements(text) {
		keyword, args := words[0], words[1:]
		var mistake conf.Fault
		isMappingOption := within == "mapping" && conf.Words(" script map ").Has(keyword)
		switch {
		case keyword == "iface":
			mistake = f.addStanza(number, args)
		case conf.Words(" auto allow-auto allow-hotplug ").Has(keyword):
			for _, name := range args {
				f.Starts = append(f.Starts, Start{number, name, keyword == "allow-hotplug"})
			}
		case keyword == "source", keyword == "source-dir", keyword == "source-directory":
			for _, pattern := range args {
				f.Sources = append(f.Sources, Source{pattern, keyword != "source"})
			}
		case keyword == "mapping", keyword == "rename":
			f.Indirect = true
		case strings.HasPrefix(keyword, "allow-"), keyword == "no-auto-down", keyword == "no-scripts":
		case isMappingOption:
			continue
		case within != "iface":
			mistake = conf.Faultf("ifupdown/misplaced-option", "the line starts with no keyword, and follows no iface line")
		case len(args) == 0:
			mistake = conf.Faultf("ifupdown/no-value", "the option has no value")
		default:
			stanza := &f.Stanzas[len(f.Stanzas)-1]
			stanza.Options = append(stanza.Options, Option{number, keyword, strings.Join(args, " ")})
			continue
		}
		if mistake.Found() {
			f.Mistake, f.MistakeLine = mistake, number
			break
		}
		within = keyword
	}
	return f
}

// statements yields the words of each line and its continuations. A comment takes a whole line.
func statements(text string) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		number, start := 0, 0
		var joined strings.Builder
		// The added newlines end a final continuation.
		for line := range strings.Lines(text + "\n\n") {
			number++
			if joined.Len() == 0 {
				start = number
				if strings.HasPrefix(strings.TrimLeftFunc(line, conftext.IsBlank), "#") {
					continue
				}
			}
			line, continued := strings.CutSuffix(line, "\\\n")
			joined.WriteString(line)
			if continued {
				continue
			}
			words := conftext.Fields(joined.String())
			joined.Reset()
			if len(words) > 0 && !yield(start, words) {
				return
			}
		}
	}
}

func (f *File) addStanza(line int, args []string) (mistake conf.Fault) {
	// With "inherits", the family and the method may be left out.
	inherits := slices.Index(args, "inherits")
	stanza := Stanza{Line: line, Inherits: inherits >= 1 && inherits <= 3 && inherits+1 < len(args)}
	padded := append(slices.Clip(args), "", "", "")
	stanza.Name, stanza.Family, stanza.Method = padded[0], padded[1], padded[2]
	known, isFamily := methods[stanza.Family]
	switch {
	case stanza.Inherits:
	case stanza.Name == "" || methods[stanza.Name].Has(stanza.Family):
		return conf.Faultf("ifupdown/no-name", "the iface line names no network card")
	case !isFamily:
		return conf.Faultf("ifupdown/bad-family", "the iface line needs inet or inet6 after the card's name")
	case !known.Has(stanza.Method):
		return conf.Faultf("ifupdown/bad-method", "the iface line needs a method such as static or dhcp%s", known.Suggestion(stanza.Method))
	}
	f.Stanzas = append(f.Stanzas, stanza)
	return conf.Fault{}
}

// Option returns the first option of a name, which is the one that counts.
func (s Stanza) Option(name string) (Option, bool) {
	i := slices.IndexFunc(s.Options, func(o Option) bool { return o.Name == name })
	if i < 0 {
		return Option{}, false
	}
	return s.Options[i], true
}

// AddressFault says why a static stanza gives its interface no address, if so, and at which line.
func (s Stanza) AddressFault() (line int, fault conf.Fault) {
	if s.Method != "static" || s.Inherits || !strings.HasPrefix(s.Family, "inet") {
		return 0, conf.Fault{}
	}
	address, given := s.Option("address")
	if !given {
		return s.Line, conf.Faultf("ifupdown/no-address", "the static stanza has no address")
	}
	host, _, hasLength := strings.Cut(address.Value, "/")
	if !isAddress(host) {
		return address.Line, conf.Faultf("ifupdown/bad-address", "the address is malformed, or has text after it")
	}
	mask, given := s.Option("netmask")
	if given && !hasLength && s.Family == "inet" && !isNetmask(mask.Value) {
		return mask.Line, conf.Faultf("ifupdown/bad-netmask", "the netmask is malformed, or has text after it")
	}
	return 0, conf.Fault{}
}

// isAddress also passes what the shell would expand, since ifup runs its commands through one.
func isAddress(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil || strings.ContainsAny(text, "$`")
}

// isNetmask takes a length or a dotted mask, which ip also accepts cut short.
func isNetmask(text string) bool {
	if strings.ContainsAny(text, "$`") {
		return true
	}
	if strings.Trim(text, "0123456789.") != "" {
		return false
	}
	if !strings.Contains(text, ".") {
		return true
	}
	rest := text + "."
	for strings.HasPrefix(rest, "255.") {
		rest = rest[len("255."):]
	}
	partial, rest, _ := strings.Cut(rest, ".")
	if partial != "" && !conf.Words(" 0 128 192 224 240 248 252 254 ").Has(partial) {
		return false
	}
	return strings.Trim(rest, "0.") == ""
}
