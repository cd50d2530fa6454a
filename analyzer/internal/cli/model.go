package cli

import "github.com/alecthomas/kong"

// Model returns every command and flag, for the manual and the completions.
func Model() *kong.Application { return newParser(&globals{}, nil).Model }
