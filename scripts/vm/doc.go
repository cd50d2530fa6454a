// Package vm holds the tests that break a real Debian machine under qemu, and
// mend it with the rescue image. They are behind the build tag "vm": run them
// with "make test-vm".
package vm
