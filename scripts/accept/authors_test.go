//go:build accept

package accept

import (
	"slices"
	"strings"
	"testing"

	"smartconfig/scripts/accept/container"
)

// withAlice gives the machine an administrator who can log in by ssh. Then
// `alice COMMAND` runs a command in such a session, on a terminal.
func withAlice(t *testing.T) *container.Container {
	t.Helper()
	c := container.Recording(t)
	c.WriteFile("/usr/local/bin/alice", "#!/bin/sh\nexec ssh -qtt -i /srv/key -o StrictHostKeyChecking=no alice@127.0.0.1 \"$@\" </dev/null\n")
	c.Run(`
		chmod +x /usr/local/bin/alice
		useradd -m -s /bin/bash alice
		echo 'alice ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/alice
		ssh-keygen -q -t ed25519 -N '' -f /srv/key
		install -D -o alice /srv/key.pub /home/alice/.ssh/authorized_keys`)
	c.Await("alice sudo true")
	c.AwaitRecorded()
	return c
}

func TestLoginUserIsNamedThroughSudo(t *testing.T) {
	t.Parallel()
	c := withAlice(t)

	// The editor stays, so that it is found however late the recorder looks.
	c.Run(`setsid -f alice 'tty >/tmp/tty; sudo vim -u NONE -N -es -c "normal Go# note" -c w -c "sleep 600" /etc/fstab' &>/dev/null`)
	c.Await("sc cat /etc/fstab | grep '# note'")
	terminal := strings.TrimPrefix(c.Run("cat /tmp/tty"), "/dev/")
	if e := c.Newest("/etc/fstab"); e.By != (container.Author{User: "alice", Program: "vim", Terminal: terminal}) {
		t.Errorf("by %+v, on %s", e.By, terminal)
	}
	c.Expect("for who in alice $(id -u alice) vim /usr/bin/vim; do sc log --by $who /etc/fstab | grep -c 'by alice with vim'; done", "1\n1\n1\n1")
	c.Expect("sc log --by root /etc/fstab | grep -c vim", "0")
}

func TestEditsAreNeverPutDownToAnother(t *testing.T) {
	t.Parallel()
	c := withAlice(t)
	c.Run("mkdir /etc/edits; cd /etc/edits; for tool in sed tee mv vim; do for i in {1..25}; do echo old >$tool.$i.conf; done; done")
	c.AwaitRecorded()
	c.WriteFile("/srv/edits", `
		cd /etc/edits
		for i in {1..25}; do
			sed -i s/old/new/ sed.$i.conf
			echo new | tee tee.$i.conf
			echo new >/srv/staged; mv /srv/staged mv.$i.conf
			vim -u NONE -N -es -c s/old/new/ -c wq vim.$i.conf
		done`)
	c.Run("sc tag before; alice sudo bash /srv/edits")
	c.AwaitRecorded()

	edits, named := 0, 0
	for _, e := range c.Log("--since before /etc/edits") {
		tool, _, _ := strings.Cut(strings.TrimPrefix(e.Path, "/etc/edits/"), ".")
		if !strings.HasSuffix(e.Path, ".conf") {
			continue // a temporary file, on a slow machine
		}
		if !slices.Contains([]string{tool, ""}, e.By.Program) || !slices.Contains([]string{"alice", ""}, e.By.User) {
			t.Errorf("%s is by %+v", e.Path, e.By)
		}
		if edits++; e.By.Program == tool && e.By.User == "alice" {
			named++
		}
	}
	// The rate depends on the load, so it is left to the benchmark.
	if t.Logf("%d of %d edits were named", named, edits); edits < 100 || named == 0 {
		t.Fail()
	}
}

// localPackages makes a repository in which apt needs two runs of dpkg to install
// app. Its script does what real ones do, and then waits to be told to go on.
const localPackages = `
	mkdir /srv/repo; cd /srv; mkfifo go-on finish
	build() {
		mkdir -p $1/DEBIAN $1/etc
		seq 25 | split -l 1 - $1/etc/$1-
		(cd $1; find etc -type f -printf '/%p\n' >DEBIAN/conffiles)
		printf '%s\n' "Package: $1" 'Version: 1' 'Architecture: all' 'Maintainer: none' "${@:2}" 'Description: sample' >$1/DEBIAN/control
		dpkg-deb --build $1 repo/$1.deb
		{ cat $1/DEBIAN/control; echo "Filename: $1.deb"; stat -c 'Size: %s' repo/$1.deb; echo "SHA256: $(sha256sum <repo/$1.deb | cut -c-64)"; echo; } >>repo/Packages
	}
	mkdir -p app/DEBIAN
	printf '%s\n' '#!/bin/sh -e' 'echo 1 >/etc/app-early' 'read -r _ </srv/go-on' 'echo 1 >/etc/app-late' 'read -r _ </srv/finish' >app/DEBIAN/postinst
	chmod +x app/DEBIAN/postinst
	build support
	build app 'Pre-Depends: support'
	rm -f /etc/apt/sources.list /etc/apt/sources.list.d/*
	echo 'deb [trusted=yes] file:/srv/repo ./' >/etc/apt/sources.list
	apt-get -q update`

func TestAptRunIsOneSetAndOneLine(t *testing.T) {
	t.Parallel()
	c := withAlice(t)
	c.Run(localPackages)
	c.AwaitRecorded()
	c.Run("sc tag before; setsid -f alice sudo apt-get -y install app -o Acquire::ftp::Proxy=ftp://u:hunter2@proxy &>/dev/null")
	c.Await("sc cat /etc/app-early")
	c.Run(`setsid -f alice "sudo sh -c 'echo Defaults lecture=never >>/etc/sudoers; sleep 600; :'" &>/dev/null`)
	c.Await("sc cat /etc/sudoers | grep lecture=never")
	c.Run("sleep 2; echo >/srv/go-on") // longer than a person's set stays open
	c.Await("sc cat /etc/app-late")
	c.Run("echo >/srv/finish")
	c.Await("! pgrep apt-get")
	c.AwaitRecorded()

	c.Expect("ls /etc/support-* /etc/app-* | wc -l", "52")

	const command = "apt-get -y install app -o Acquire::ftp::Proxy=***"
	run, edit := c.Newest("/etc/app-late"), c.Newest("/etc/sudoers")
	if edit.Set == run.Set || edit.By.User != "alice" || edit.By.Package != "" {
		t.Errorf("the edit is %+v, and the run is %s", edit, run.Set)
	}
	// The first dpkg may have come and gone while the recorder waited for a core.
	for _, e := range c.Log("--since before") {
		if e.Path != edit.Path && e.By != (container.Author{}) && (e.Set != run.Set || e.By.Package != command || e.By.User != "alice") {
			t.Errorf("%+v is not part of %s", e, run.Set)
		}
	}
	t.Log(c.Run("sc log --since before"))
	c.Expect("sc log --since before | grep -cF '"+command+"  (by alice)'; sc log --by apt | grep -c .", "1\n2")
	c.Expect("sc restore --at before --dry-run | grep -e app-late -e sudoers | grep -c 'changed by apt-get'", "1")
	c.Expect("sc log --json -n 0 | grep -c hunter2", "0")
}

func TestUseraddIsOneSetWhoseFilesAreRestoredTogether(t *testing.T) {
	t.Parallel()
	c := withAlice(t)
	// While the recorder is stopped, no delay of useradd's can part its files.
	c.Run("sc tag before; pid=$(" + recorderPID + "); kill -STOP $pid; alice sudo useradd -p hunter2 bob; kill -CONT $pid")
	c.AwaitRecorded()
	c.Expect("sc log --json --since before | grep -o '\"set\":\"s[0-9]*' | uniq -c | awk '{ print $1 }'", "6")

	warning := c.Run("sc undo /etc/passwd")
	if !strings.Contains(warning, "warning: /etc/group, /etc/gshadow, /etc/shadow, /etc/subgid, /etc/subuid changed together with /etc/passwd") {
		t.Fatal(warning)
	}
	_, remedy, _ := strings.Cut(warning, "  run: ")
	remedy, _, _ = strings.Cut(remedy, "\n")
	if outcome := c.Run(remedy + " --yes"); strings.Contains(outcome, "warning") {
		t.Error(outcome)
	}
	c.Expect("cat /etc/{passwd,shadow,group,gshadow,subuid,subgid} | grep -c ^bob:", "0")
}
