package record_test

import (
	"strings"
	"testing"

	"smartconfig/recorder/internal/record"
	"smartconfig/shared/entry"
	"smartconfig/shared/systest"
)

func TestEachLoginUserHasASetOfTheirOwn(t *testing.T) {
	s := newSite(t, people+"touch etc/a etc/b etc/c etc/d")
	p := startNaming(s, func(c *record.Config) { c.SetGap = never })
	first, second := s.Login(alice), s.Login(bob)
	p.Frozen(func() { // so that they are in one commit
		first.Do("echo 1 >etc/a; echo 1 >etc/c")
		second.Do("echo 1 >etc/b")
	})
	setOf := func(path string) entry.SetID { return s.AwaitContent(path, "1\n").Set }
	a, b, c := setOf("/etc/a"), setOf("/etc/b"), setOf("/etc/c")
	second.Do("echo 1 >etc/d")
	if d := setOf("/etc/d"); a != c || b != d || a == b {
		t.Errorf("sets %v, %v, %v, %v; want alice's and bob's in turn", a, b, c, d)
	}
}

// samplePackage builds sample.deb, with 50 conffiles. Its script writes a file
// before and after it is told to go on, and then waits for the test to end.
const samplePackage = `
	mkdir -p var/lib/dpkg sample/DEBIAN sample/etc; mkfifo go-on
	cd sample
	seq 50 | split -l 1 - etc/conf-
	find etc -type f -printf '/%p\n' >DEBIAN/conffiles
	printf '%s\n' 'Package: sample' 'Version: 1' 'Architecture: all' 'Maintainer: none' 'Description: sample' >DEBIAN/control
	printf '%s\n' '#!/bin/sh' 'cd "$DPKG_ROOT"' 'echo 1 >etc/early' 'read -r _ <go-on' 'echo 1 >etc/late' 'read -r _ || :' >DEBIAN/postinst
	chmod +x DEBIAN/postinst
	dpkg-deb --build . ../sample.deb`

func TestPackageRunIsOneSetAndAnEditMeanwhileStaysOut(t *testing.T) {
	systest.NeedTools(t, "dpkg", "dpkg-deb")
	s := newSite(t, people+"touch etc/sudoers by-hand\n"+samplePackage)
	startNaming(s, func(c *record.Config) { c.SetGap = 0 })
	session := s.Login(alice)
	session.Linger("dpkg --root=" + s.Root + " --log=/dev/null --force-script-chrootless -i sample.deb")
	run := entry.PackageRun("dpkg --root=*** --log=*** --force-script-chrootless -i sample.deb")
	set := s.AwaitContent("/etc/early", "1\n").Set

	session.Do("echo edited >etc/sudoers")
	edit := expectAuthor(s, "/etc/sudoers", "edited\n", aliceAtHerShell)
	w := lease(s)
	snapshot(s, w, "/by-hand")
	w.Close()
	session.Do("echo >go-on")
	s.AwaitContent("/etc/late", "1\n")
	s.AwaitRecorded()

	created := 0
	for _, e := range s.News() {
		if e.Path == edit.Path || e.Origin == entry.Manual {
			if e.Set == set {
				t.Errorf("%s is in the run's set", e.Path)
			}
			continue
		}
		if e.Set != set || e.By.Package != run || e.By.User != "alice" || strings.HasPrefix(e.Path, "/etc/conf-") && e.By.Program != "dpkg" {
			t.Errorf("%s is in %v by %+v, want %v", e.Path, e.Set, e.By, set)
		}
		if e.What == entry.Created {
			created++
		}
	}
	if created != 52 {
		t.Errorf("the run created %d files, want 52", created)
	}
}
