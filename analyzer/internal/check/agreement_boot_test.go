package check

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"smartconfig/shared/systest"
)

// randomLoaderFiles returns a loader directory whose entries each name a kernel that is missing.
func randomLoaderFiles(random *rand.Rand) map[string]string {
	files, ids := map[string]string{}, map[string]bool{}
	version := func() string {
		return pick(random, "6.9", "6.10", "6.10.1", "6.010") + pick(random, "", "", "-1", "-12", "-rc1", ".fc40", "a", "_2")
	}
	for range 2 + random.IntN(4) {
		// Names that differ only in their zeros are in no order.
		if id := pick(random, "os-", "os-", "alt-") + strings.ReplaceAll(version(), ".0", "."); !ids[id] {
			ids[id] = true
			files["/loader/entries/"+id+pick(random, "", "", "", "+3", "+0-3", "+1-2")+".conf"] = "linux /gone\n" +
				pick(random, "", "sort-key os\n", "sort-key os\n", "sort-key\talt\r\n") +
				pick(random, "", "machine-id "+strings.Repeat("a", 32)+"\n", "machine-id "+strings.Repeat("b", 32)+"\n") +
				"version " + version() + pick(random, "", "~pre", "^git") + "\n"
		}
	}
	id := pick(random, slices.Sorted(maps.Keys(ids))...)
	files["/loader/loader.conf"] = pick(random, "", "", "default os-*", "default "+id, "default "+id+".conf", "default "+strings.ToUpper(id)+".conf")
	return files
}

func TestAgreementWithBootctl(t *testing.T) {
	t.Parallel()
	bootctl := debianTool(t, "bootctl")
	c := open(t, soundRoot(t), soundDisks(), true)
	esp := t.TempDir()
	systest.Tmpfs(t, esp, 1<<20)
	random := rand.New(rand.NewPCG(*mutationSeed, 0))
	for range *mutations {
		systest.Must(t, os.RemoveAll(esp+"/loader"))
		overlay, files := Overlay{"/boot/grub": {}}, randomLoaderFiles(random)
		for name, text := range files {
			systest.Write(t, esp+name, text)
			overlay["/boot"+name] = file(text)
		}
		list := exec.Command(bootctl, "--esp-path", esp, "--boot-path", esp, "--no-variables", "--no-pager", "list")
		list.Env = append(os.Environ(), "SYSTEMD_RELAX_ESP_CHECKS=1", "LC_ALL=C")
		output, err := list.Output()
		systest.Must(t, err)
		chosen := regexp.MustCompile(`(?s)\(default\).*?source: (\S+)`).FindSubmatch(output)
		blockers := c.run([]builtIn{{"compared", checkBootLoaders}}, overlay).Findings.AtLeast(Blocker)
		if chosen == nil || len(blockers) != 1 || path.Base(blockers[0].Path) != path.Base(string(chosen[1])) {
			t.Fatalf("with %q, bootctl lists\n%s\nyet: %v", files, output, blockers)
		}
	}
}

// With every disk present, a volume that fstab mounts is a blocker exactly if it gets no unit.
// With the disks absent and nothing mounted, it draws a warning if boot waits for that unit.
func TestAgreementWithCryptsetupGenerator(t *testing.T) {
	t.Parallel()
	server := serverRoot(t)
	c := open(t, soundRoot(t), soundDisks(), true)
	random := rand.New(rand.NewPCG(*mutationSeed, 0))
	for range *mutations {
		var table string
		for range 1 + random.IntN(3) {
			options := func() string {
				return pick(random, "luks", "luks", "noauto", "auto", "nofail", "fail", "swap", "tmp", "_netdev")
			}
			table += pick(random, "a", "b", "vault", "vault", "# vault") +
				pick(random, "", " DISK", "\tDISK none", " DISK none "+options(), " DISK - "+options()+","+options(), " DISK none "+options()+", nofail") +
				pick(random, "\n", "\n", "\r\n")
		}
		dir := t.TempDir()
		systest.Write(t, dir+"/crypttab", strings.ReplaceAll(table, "DISK", "UUID="+dataUUID))
		generator := serverProgram(server, "/lib/systemd/system-generators/systemd-cryptsetup-generator", dir, dir, dir)
		generator.Env = append(generator.Env, "SYSTEMD_CRYPTTAB="+dir+"/crypttab", "SYSTEMD_PROC_CMDLINE=", "SYSTEMD_LOG_TARGET=console")
		output, _ := generator.CombinedOutput() // it fails at some lines, and keeps what it has made
		made := func(pattern string) bool {
			found, _ := filepath.Glob(filepath.Join(dir, pattern))
			return len(found) > 0
		}
		judge := func(uuid, mounts string) Findings {
			overlay := with(mounting(mounts), Overlay{crypttabPath: file(strings.ReplaceAll(table, "DISK", "UUID="+uuid))})
			return c.run([]builtIn{{"crypttab", checkCrypttab}, {"fstab", checkFstab}}, overlay).Findings
		}
		// A volume that no line names may yet come from within another.
		blocked := len(judge(dataUUID, "/dev/mapper/vault /v xfs defaults").AtLeast(Blocker)) > 0 || !strings.Contains("\n"+table, "\nvault")
		warned := slices.ContainsFunc(judge(absentUUID, ""), func(f Finding) bool { return hasAnyPrefix(f.Message, "no disk has", "cannot tell") })
		if got, want := fmt.Sprint(blocked, warned), fmt.Sprint(!made("systemd-cryptsetup@vault.service"), made("cryptsetup.target.requires/*")); got != want {
			t.Errorf("%q: blocked and warned are %s, want %s\n%s", table, got, want, output)
		}
	}
}
