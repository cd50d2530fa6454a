// Package accept tests the built packages on a Debian server with real systemd,
// each test in a throwaway container. The tests are behind the build tag
// "accept", and `make accept` runs them.
package accept
