package check

import (
	"maps"
	"strings"
	"sync"

	"smartconfig/analyzer/internal/check/view"
	"smartconfig/shared/sysroot"
)

// Past is what history has of some trees at the last good boot or, before there
// is one, when history began. The zero Past says that there is no history.
type Past struct {
	// Files has each path that is known to have existed then.
	Files Overlay
	// Booted is set if the machine is known to have booted with them.
	Booted bool
}

// pastLayer is a Past laid over the disk. It has no layer if there is no history.
type pastLayer struct {
	layer  *view.Layer
	booted bool
}

// Earlier calls look with a pass that sees some trees as the Past has them, and
// reports nothing. Without history it does not call it. It may open the store, so
// a check asks only about what looks wrong in the present.
func (p *Pass) Earlier(trees []string, look func(then *Pass, booted bool)) {
	lay := sync.OnceValue(func() pastLayer { return p.checker.layPast(trees) })
	once, _ := p.checker.pasts.LoadOrStore(strings.Join(trees, "\x00"), lay)
	past := once.(func() pastLayer)()
	if past.layer == nil {
		return
	}
	then := &Pass{checker: p.checker, memory: new(sync.Map), check: p.check, View: past.layer.View()}
	defer then.Close()
	look(then, past.booted)
}

func (c *Checker) layPast(trees []string) pastLayer {
	if c.past == nil {
		return pastLayer{}
	}
	past := c.past(trees)
	if len(past.Files) == 0 {
		return pastLayer{}
	}
	// What the disk has and the past lacks must not show through.
	overlay := Overlay{}
	disk := c.disk.With(nil).View()
	defer disk.Close()
	for _, tree := range trees {
		overlay[tree] = File{}
		disk.Walk(tree, func(path string, _ sysroot.Info, _ error) { overlay[path] = File{} })
	}
	maps.Copy(overlay, past.Files)
	return pastLayer{c.disk.With(overlay), past.Booted}
}
