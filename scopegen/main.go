// Scopegen compiles default.scope into the Go tables of package scope.
//
// The tables are one composite literal of constants, which the linker lays out, so the default
// scope costs a process nothing at start-up. A test here fails while they are stale.
package main

import (
	_ "embed"
	"fmt"
	"os"
)

//go:generate go run . ../shared/scope/defaults_gen.go

//go:embed default.scope
var defaultScope []byte

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: scopegen OUTPUT.go")
		os.Exit(2)
	}
	if err := run(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "scopegen:", err)
		os.Exit(1)
	}
}

func run(output string) error {
	source, err := generate(defaultScope)
	if err != nil {
		return fmt.Errorf("default.scope: %w", err)
	}
	return os.WriteFile(output, source, 0o644)
}
