package main

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"smartconfig/scripts/demo/scratch"
)

// A sample is a file elsewhere on the machine of a kind that /etc holds.
type sample struct {
	path string
	size int
}

var configSuffixes = setOf([]string{
	".cfg", ".cnf", ".conf", ".desktop", ".ini", ".json", ".pl", ".policy", ".rules",
	".service", ".sh", ".socket", ".target", ".timer", ".toml", ".vim", ".xml", ".yaml",
})

// findSamples lists the config-like files under dirs, in an order that is the same on every run
// but does not favour one package.
func findSamples(dirs ...string) []sample {
	var samples []sample
	for _, dir := range dirs {
		// What cannot be read is simply not a sample.
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if s, ok := sampleAt(path, entry, err); ok {
				samples = append(samples, s)
			}
			return nil
		})
	}
	slices.SortStableFunc(samples, func(a, b sample) int {
		return cmp.Compare(crc32.ChecksumIEEE([]byte(a.path)), crc32.ChecksumIEEE([]byte(b.path)))
	})
	return samples
}

// sampleAt takes what a walk says of one path, and reports whether that is a sample.
func sampleAt(path string, entry fs.DirEntry, walkErr error) (sample, bool) {
	const maxSize = 128 << 10
	if walkErr != nil || !entry.Type().IsRegular() || !configSuffixes[filepath.Ext(path)] {
		return sample{}, false
	}
	info, err := entry.Info()
	if err != nil || info.Size() > maxSize {
		return sample{}, false
	}
	return sample{path, int(info.Size())}, true
}

// topUp picks that many distinct text files of about that size in all, or as many as there are.
// It files them under /etc by the name of their directory, since /usr is deeper than /etc.
func topUp(samples []sample, files, size int) scratch.Tree {
	if files <= 0 {
		return nil
	}
	mean := size / files
	small := slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return s.size > mean })
	large := slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return s.size <= mean })

	var tree scratch.Tree
	total := 0
	paths, contents := make(map[string]bool), make(map[string]bool)
	for len(tree) < files && len(small)+len(large) > 0 {
		from := &small
		needsLarge := total < mean*len(tree) && len(large) > 0
		if needsLarge || len(small) == 0 {
			from = &large
		}
		source := (*from)[0].path
		*from = (*from)[1:]

		path := filepath.Join("/etc/extra", filepath.Base(filepath.Dir(source)), filepath.Base(source))
		content, err := os.ReadFile(source)
		if err != nil || !isText(content) || paths[path] || contents[string(content)] {
			continue
		}
		paths[path], contents[string(content)] = true, true
		tree = append(tree, scratch.File{Path: path, Mode: 0o644, Content: content})
		total += len(content)
	}
	return tree
}

func isText(content []byte) bool {
	return len(content) > 0 && utf8.Valid(content) && bytes.IndexByte(content, 0) < 0
}
