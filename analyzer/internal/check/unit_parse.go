package check

import "strings"

// unitLine is one line of a unit file that is not blank, a comment or a sound section header.
type unitLine struct {
	where               place
	section, key, value string
	// mistake, if not empty, is why it is no assignment. If it is fatal, the whole unit is refused.
	mistake string
	fatal   bool
}

// parseUnit follows systemd.syntax(7). It is not go-systemd's parser, which keeps no line numbers.
func parseUnit(file, text string) (lines []unitLine) {
	number, start, section, joined := 0, 0, "", ""
	// The last newline ends a final continuation.
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff") + "\n\n") {
		number++
		line = strings.TrimRight(line, "\r\n")
		if strings.IndexAny(strings.TrimLeftFunc(line, isBlank), "#;") == 0 {
			continue
		}
		if joined == "" {
			start = number
		}
		if backslashes := len(line) - len(strings.TrimRight(line, `\`)); backslashes%2 == 1 {
			joined += line[:len(line)-1] + " "
			continue
		}
		line, joined = strings.TrimFunc(joined+line, isBlank), ""
		l := unitLine{where: atLine(file, start), section: section}
		key, value, assigns := strings.Cut(line, "=")
		switch {
		case line == "":
			continue
		case line[0] == '[' && line[len(line)-1] == ']':
			section = line[1 : len(line)-1]
			if unitSections.has(section) || strings.HasPrefix(section, "X-") {
				continue
			}
			l.mistake = "unknown section " + quote(section) + unitSections.suggestion(section)
		case line[0] == '[':
			l.mistake, l.fatal = "the section header does not end in a bracket", true
		case section == "":
			l.mistake = "the line stands before any section"
		case !assigns:
			l.mistake = `the line has no "="`
		default:
			l.key, l.value = strings.TrimFunc(key, isBlank), strings.TrimFunc(value, isBlank)
		}
		lines = append(lines, l)
	}
	return lines
}

const unitSections words = " Unit Install Service Socket Mount Automount Swap Timer Path Slice Scope Target Device "

// commandProgram returns the program of an Exec line, and whether its failure is to be ignored.
func commandProgram(value string) (program string, optional bool) {
	quote := ""
	if value != "" && (value[0] == '"' || value[0] == '\'') {
		quote, value = value[:1], value[1:]
	}
	command := strings.TrimLeft(value, "-@:+!|")
	optional = strings.Contains(value[:len(value)-len(command)], "-")
	if quote != "" {
		program, _, _ = strings.Cut(command, quote)
		return program, optional
	}
	return command[:strings.IndexFunc(command+" ", isBlank)], optional
}
