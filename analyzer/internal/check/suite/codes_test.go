package suite_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/checktest"
	"smartconfig/analyzer/internal/conf/nsswitch"
	"smartconfig/analyzer/internal/config"
	"smartconfig/analyzer/internal/distro"
	"smartconfig/shared/accounts"
	"smartconfig/shared/crypttab"
	"smartconfig/shared/fstab"
	"smartconfig/shared/systest"
)

// codesInSource returns where each code is written, in the checks and the parsers.
func codesInSource(t *testing.T) map[string][]string {
	t.Helper()
	isCode := regexp.MustCompile(`^"[a-z]+/[a-z0-9-]+"$`).MatchString
	places := map[string][]string{}
	files := token.NewFileSet()
	for _, pattern := range []string{"../*.go", "../*/*.go", "../../conf/*/*.go"} {
		names, err := filepath.Glob(pattern)
		systest.Must(t, err)
		for _, name := range names {
			if strings.HasSuffix(name, "_test.go") {
				continue
			}
			file, err := parser.ParseFile(files, name, nil, 0)
			systest.Must(t, err)
			ast.Inspect(file, func(node ast.Node) bool {
				if literal, ok := node.(*ast.BasicLit); ok && isCode(literal.Value) {
					code := strings.Trim(literal.Value, `"`)
					places[code] = append(places[code], files.Position(literal.Pos()).String())
				}
				_, isImport := node.(*ast.ImportSpec)
				return !isImport
			})
		}
	}
	return places
}

// Scripts match codes, so a line of codes.txt is never changed. A new code is added to it.
func TestEachCodeIsUsedOnceAndNeverChanges(t *testing.T) {
	places := codesInSource(t)
	for code := range strings.FieldsSeq(checktest.ReadFile(t, "testdata/codes.txt")) {
		if len(places[code]) != 1 {
			t.Errorf("%s must be written exactly once, and is at %q", code, places[code])
		}
		delete(places, code)
	}
	for code, where := range places {
		t.Errorf("%s, at %q, is not in testdata/codes.txt", code, where)
	}
}

// wreck has faults for every check, most of them of a kind whose message is put together from parts.
func wreck() check.Overlay {
	change := check.Overlay{checktest.HostKey: checktest.FileWith(0o644, 0, "key"), "/boot/initrd.img-6.1": {}}
	for path, text := range map[string]string{
		fstab.Path:                          checktest.RootMount + "LABEL=a /a ext4 noatme,errors=x\nb /b xsf nofail\n",
		crypttab.Path:                       "v /gone /key header=/gone\n",
		"/etc/default/grub":                 "GRUB_TIMOUT=1\nGRUB_CMDLINE_LINUX=root=LABEL=x\n",
		distro.LocalUnits + "/a.service":    "[Servcie]\n[Service]\nExecStart=/gone\nUser=bob\n",
		distro.LocalUnits + "/basic.target": "",
		"/etc/sudoers.d/x":                  "bob ALL=(ALL ALL\nDefaults requirety\n",
		checktest.SSHDConfig:                "UseDNS off\nPermitRootLogn no\nCiphers arcfour\n",
		"/etc/pam.d/login":                  "-auth required pam_x.so\naccount requierd pam_unix.so\nsession include gone\n",
		accounts.PasswdPath:                 checktest.RootLine + "alice:x:1000:1000::/home/alice:/bin/zsh\n",
		accounts.GroupPath:                  "",
		nsswitch.Path:                       "shadow: filse\nhosts: dsn\n",
		"/etc/nologin":                      "",
		"/etc/profile":                      "exit\n",
		"/etc/bash.bashrc":                  "(\n",
		"/etc/netplan/a.yaml":               "network: {ethernets: {a: 1, b: {mtu: x, dhcp: no, renderer: networkdd}}}\n",
		config.Path:                         "nonsense\n",
	} {
		change[path] = checktest.File(text)
	}
	return change
}

// Boots are stored with these ids, so a line of ids.txt is never changed. If a
// rewording fails here, some of our own words were passed to a message as a
// string rather than as conf.Prose, or the message no longer names the same things.
func TestFindingsKeepTheirIDs(t *testing.T) {
	var got strings.Builder
	findings := checktest.Open(t, checktest.SoundRoot(t), checktest.SoundDisks(), true).Run(wreck()).Findings
	slices.SortFunc(findings, func(a, b check.Finding) int { return strings.Compare(a.ID, b.ID) })
	for _, f := range findings {
		fmt.Fprintln(&got, f.ID, f.Class, f.Code)
	}
	if got.String() != checktest.ReadFile(t, "testdata/ids.txt") {
		t.Errorf("testdata/ids.txt differs from:\n%s", &got)
	}
}
