package conf

import (
	"fmt"
	"slices"
)

// Code names a kind of fault, as in "sudoers/no-rules". Scripts match it and boots
// are stored with it, so it never changes, however the fault is worded.
type Code string

// Prose is a part of a message that is our own wording, and may be changed at any time.
type Prose string

// Fault is one thing that is wrong. Its Code and Subjects identify it, and its
// Text is for people. The zero Fault is none.
type Fault struct {
	Code Code
	// Subjects are what the text names, such as a user or a path. They are sorted,
	// so that a sentence may name them in any order.
	Subjects []string
	Text     string
}

// Faultf describes a fault as fmt.Sprintf does. Every argument is one of its
// subjects, except for Prose. An argument that is a Fault brings its own subjects.
func Faultf(code Code, format string, args ...any) Fault {
	fault := Fault{Code: code, Text: fmt.Sprintf(format, args...)}
	for _, arg := range args {
		switch arg := arg.(type) {
		case Prose:
		case Fault:
			fault.Subjects = append(fault.Subjects, arg.Subjects...)
			if arg.Code != code {
				fault.Subjects = append(fault.Subjects, string(arg.Code))
			}
		default:
			fault.Subjects = append(fault.Subjects, fmt.Sprint(arg))
		}
	}
	slices.Sort(fault.Subjects)
	return fault
}

// Found reports whether there is a fault.
func (f Fault) Found() bool { return f.Code != "" }

func (f Fault) String() string { return f.Text }
