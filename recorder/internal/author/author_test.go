package author

import (
	"path"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"smartconfig/recorder/internal/fanotify"
	"smartconfig/shared/entry"
	"smartconfig/shared/proc"
)

func TestCommandKeepsItsPackagesAndNoCredentials(t *testing.T) {
	for command, want := range map[string]entry.PackageRun{
		"/usr/bin/apt-get install -y nginx=1.22.1-9 libc6:i386":            "apt-get install -y nginx=1.22.1-9 libc6:i386",
		"apt-get --allow-unauthenticated install x":                        "apt-get --allow-unauthenticated install x",
		"/usr/bin/python3 -s /usr/bin/dnf install @core":                   "dnf install @core",
		"pacman -Syu --noconfirm":                                          "pacman -Syu --noconfirm",
		"apt -o Acquire::http::Proxy=http://u:hunter2@p:3128 upgrade":      "apt -o Acquire::http::Proxy=*** upgrade",
		"apt -oAcquire::x=1hunter2 -o a::b=1hunter2 upgrade":               "apt -oAcquire::x=*** -o a::b=*** upgrade",
		"dnf --setopt=r.password=hunter2 --setopt r.x=1hunter2 up":         "dnf --setopt=*** --setopt r.x=*** up",
		"dnf --password hunter2 --proxy u:hunter2@p up":                    "dnf --password *** --proxy *** up",
		"dnf --repofrompath r,https://u:hunter2@h/repo up":                 "dnf --repofrompath r,https://***@h/*** up",
		"dnf install https://h/hunter2/a.rpm?token=hunter2":                "dnf install https://h/***/a.rpm?***",
		"pacman -U https://u:hun/ter2@h/a.pkg.tar.zst ftp://h/a?u=a@hunte": "pacman -U https://*** ftp://***",
		"rpm -i u:hunter2@h/a.rpm":                                         "rpm -i ***@h/a.rpm",
		"dpkg --pre-invoke login\thunter2 -i a.deb":                        "dpkg --pre-invoke *** -i a.deb",
		"apt install" + strings.Repeat(" abcdefghi", 40):                   entry.PackageRun("apt install" + strings.Repeat(" abcdefghi", 18) + " ..."),
	} {
		words := strings.Split(command, " ")
		if got := commandOf(want.Manager(), words); got != want {
			t.Errorf("%s\n got %s\nwant %s", command, got, want)
		}
	}
	for name, command := range map[string]string{
		"apt":             "apt edit-sources",
		"unattended-upgr": "python3 /usr/share/unattended-upgrade-shutdown --wait-for-signal",
		"dpkg":            "",
	} {
		if got := commandOf(name, strings.Fields(command)); got != "" {
			t.Errorf("%q is taken for the run %q", command, got)
		}
	}
}

func TestProgramIsNamedAsItWasTypedAndNeverInPart(t *testing.T) {
	for _, c := range []struct{ name, executable, command, want string }{
		{"vim", "vim.basic", "vim /etc/hosts", "vim"},
		{"update-alternat", "update-alternatives", "", "update-alternatives"},
		{"deb-systemd-hel", "perl", "/usr/bin/perl -w /usr/bin/deb-systemd-helper enable", "deb-systemd-helper"},
		{"update-alternat", "", "", ""},
		{"npm set hunter2", "node", "npm set hunter2", "node"},
	} {
		if got := programName(c.name, c.executable, strings.Fields(c.command)); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestClaimsAreJudged(t *testing.T) {
	type event struct {
		mask   fanotify.Mask
		by     *process
		proven bool
	}
	const write, shut = unix.FAN_MODIFY, unix.FAN_CLOSE_WRITE
	var (
		login = proc.Login{UID: 1000, Known: true}
		run   = Run{"apt upgrade", proc.ID{PID: 9}, login}
		shell = &process{ID: proc.ID{PID: 1}, Writer: Writer{Login: login, Program: "sh"}, shell: true}
		cat   = &process{ID: proc.ID{PID: 2}, Writer: Writer{Login: login, Program: "cat"}, stat: proc.Stat{Parent: 1}}
		dpkg  = &process{ID: proc.ID{PID: 3}, Writer: Writer{Login: login, Program: "dpkg", Run: run}}
		apt   = &process{ID: run.manager, Writer: Writer{Login: login, Program: "apt", Run: run}}

		onlyUser = Verdict{Writer{Login: login}, Cause{login: login}}
		onlySet  = Verdict{Cause: Cause{login: login}}
		onlyRun  = Verdict{Writer{Login: login, Run: run}, Cause{manager: run.manager}}
	)
	claimOf := func(events []event) (c *claim) {
		for _, e := range events {
			if c == nil {
				c = &claim{}
			}
			c.add(e.mask, e.by, e.proven)
		}
		return c
	}
	for name, c := range map[string]struct {
		own, above []event
		evidence   fanotify.Mask
		want       Verdict
	}{
		"a shell's redirection":         {[]event{{write, shell, true}, {write, cat, true}, {shut, shell, true}}, nil, rewrites, shell.whole()},
		"a shell and then its child":    {[]event{{write | shut, shell, true}, {write, cat, true}}, nil, rewrites, onlyUser},
		"closed by someone else":        {[]event{{write, cat, true}, {shut, nil, false}}, nil, rewrites, cat.whole()},
		"perhaps before an exec":        {[]event{{write | shut, cat, false}}, nil, rewrites, onlyUser},
		"still open when it was seen":   {[]event{{write, cat, false}, {shut, cat, true}}, nil, rewrites, cat.whole()},
		"closed before it was seen":     {[]event{{write | shut, cat, false}, {shut, cat, true}}, nil, rewrites, onlyUser},
		"renamed before it was seen":    {[]event{{unix.FAN_MOVED_TO, cat, false}, {unix.FAN_ATTRIB, cat, true}}, nil, rewrites, onlyUser},
		"made anew once it was seen":    {[]event{{unix.FAN_MOVED_FROM, cat, false}, {unix.FAN_CREATE, cat, true}}, nil, rewrites, cat.whole()},
		"perhaps before it became apt":  {[]event{{write | shut, apt, false}}, nil, rewrites, onlyUser},
		"a stranger after a person":     {[]event{{write, cat, true}, {unix.FAN_ATTRIB, nil, false}}, nil, rewrites, onlySet},
		"a stranger after a run":        {[]event{{unix.FAN_MOVED_TO, dpkg, true}, {unix.FAN_ATTRIB, nil, false}}, nil, rewrites, onlyRun},
		"a person after a run":          {[]event{{unix.FAN_MOVED_TO, dpkg, true}, {write, cat, true}}, nil, rewrites, onlyUser},
		"created before the mark":       {[]event{{write, cat, true}}, nil, arrivals, onlySet},
		"found in a run's directory":    {nil, []event{{unix.FAN_CREATE, dpkg, true}}, arrivals, onlyRun},
		"a stranger in that directory":  {[]event{{unix.FAN_CREATE, nil, false}}, []event{{unix.FAN_CREATE, dpkg, true}}, arrivals, Verdict{}},
		"moved away with its directory": {nil, []event{{unix.FAN_MOVED_FROM, cat, true}}, departures, cat.whole()},
		"no events at all":              {nil, nil, anyChange, Verdict{}},
	} {
		if got := judge(claimOf(c.own), claimOf(c.above), c.evidence); got != c.want {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, c.want)
		}
	}
}

func TestArgumentsVouchOnlyForTheChangeThatTheyAskFor(t *testing.T) {
	resolve := func(name string) string { return path.Join("/etc", name) }
	const arrives, written, retouched = unix.FAN_MOVED_TO, unix.FAN_MODIFY, unix.FAN_ATTRIB
	for _, c := range []struct {
		command string
		event   fanotify.Mask
		want    bool
	}{
		{"mv new d/f", arrives, true},
		{"mv new/f d", arrives, true},
		{"mv other d", arrives, false},
		{"mv -n new d/f", arrives, false},
		{"cp d/f backup", written, false},
		{"chmod -R 600 d", retouched, true},
		{"chmod 600 d", retouched, false},
		{"chmod 600 d/f", written, false},
		{"tee d/f", written, true},
		{"tee --append d/f", written, false},
		{"vim d/f", written, false},
		{"sh -c echo>>d/f;true", written, true},
		{"sh -c cat<d/f", written, false},
		{"-sh", written, true},
		{"-sh", arrives, false},
	} {
		words := strings.Fields(c.command)
		p := process{orders: shellOrders(words, resolve)}
		if tool, known := tools[words[0]]; known {
			p.orders = tool.orders(words[1:], resolve)
		}
		if got := p.toldTo(c.event, "/etc/d/f"); got != c.want {
			t.Errorf("%s, event %#x: got %v", c.command, c.event, got)
		}
	}
}
