// Command sc reads the history that scd-recorder keeps, and puts files back.
package main

import (
	"os"

	"smartconfig/analyzer/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
