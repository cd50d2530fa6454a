package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"time"

	"smartconfig/scripts/demo/scratch"
)

// editors each change the file $1. All but chmod are held to the target.
var editors = []struct{ program, script string }{
	{"sed", `sed -i '1i # edited' "$1"`},
	{"tee", `echo '# edited' | tee -a "$1"`},
	{"mv", `echo '# edited' >staged; mv staged "$1"`},
	{"vim", `vim -u NONE -i NONE -N -es -c "normal O# edited" -c wq "$1"`},
	{"ed", `printf '0a\n# edited\n.\nwq\n' | ed -s "$1"`},
	{"chmod", `chmod +t "$1"`},
}

// authors measures how many edits are put down to the program that made them.
// One that is put down to another program fails the row.
func authors(b *bench) error {
	const editsPerRun, defaultRuns = 20, 5
	if os.Geteuid() != 0 {
		b.table.note("Authors were not measured: fanotify needs root.")
		return nil
	}
	tree, err := b.usual()
	if err != nil {
		return err
	}
	files := editable(tree)
	edits := min(editsPerRun*cmp.Or(b.runs, defaultRuns), len(files)/len(editors))
	return b.watching(tree, func(w watchedSite) error {
		for i, editor := range editors {
			if _, err := exec.LookPath(editor.program); err != nil {
				b.table.note("%s is unavailable: %v.", editor.program, err)
				continue
			}
			named := 0
			for _, file := range files[i*edits:][:edits] {
				switch program, err := w.authorOf(editor.script, file.Path); {
				case err != nil:
					return err
				case program == editor.program:
					named++
				case program != "":
					return fmt.Errorf("%s edited %s, and %s was named", editor.program, file.Path, program)
				}
			}
			r := result{work: "edits with their program named", input: fmt.Sprintf("%d by %s", edits, editor.program), ours: percentOf(named, edits)}
			if editor.program != "chmod" {
				r.targets = []target{atLeast(percentOf(95, 100))}
			}
			b.table.add(r)
		}
		return nil
	})
}

// authorOf runs a script on a file, and returns the program that its entry names.
func (w watchedSite) authorOf(script, path string) (string, error) {
	const pause = 20 * time.Millisecond // for the last command to be quite gone
	if err := scratch.Sleep(w.site.ctx, pause); err != nil {
		return "", err
	}
	if err := execute(w.site.command("sh", "-ec", script, "sh", w.site.path(path))); err != nil {
		return "", err
	}
	if _, err := w.awaitEntry(path); err != nil {
		return "", err
	}
	entries, err := w.log(1, path)
	if err != nil || len(entries) == 0 {
		return "", cmp.Or(err, fmt.Errorf("%s has no entry", path))
	}
	return entries[0].By.Program, nil
}
