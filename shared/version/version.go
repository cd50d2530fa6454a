// Package version holds the release that both binaries report.
package version

// Version is set by the linker; see the Makefile.
var Version = "devel"
