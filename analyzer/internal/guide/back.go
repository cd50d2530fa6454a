package guide

import (
	"cmp"
	"slices"
	"time"

	"smartconfig/analyzer/internal/boots"
	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/store"
)

// Landmark is a point that a person may want to go back to.
type Landmark struct {
	// Name is as --at takes it.
	Name, What string
	Time       time.Time
}

// BackTo returns the offer to put all config back as it was at a point, which --at calls name.
func BackTo(m *machine.Machine, v *store.View, name string, point entry.ID) *Offer {
	offer := &Offer{Kind: Restore, Args: []string{"restore", "--at=" + name, "--remount"}}
	// If it cannot be planned, the command itself will say why.
	if plan, _, err := (&restore.Engine{Machine: m}).Preview(v, restore.At(point, nil), restore.Options{}); err == nil {
		offer.FollowUps = followUps(m.Root, plan)
	}
	return offer
}

// back leaves the point to the person if no boot is known to have worked.
func back(m *machine.Machine, d *diagnose.Diagnosis) *Offer {
	if d.Good.Number == 0 {
		return &Offer{Title: "Go back to an earlier time", Kind: Choose, Landmarks: landmarks(d)}
	}
	offer := BackTo(m, d.View, "good", d.Good.Point)
	offer.Title = "Go back to the last good boot"
	return offer
}

// landmarks returns the last boot unless it went wrong, the newest tags, and the
// baseline, newest first. They only help, so what cannot be read is left out.
func landmarks(d *diagnose.Diagnosis) (all []Landmark) {
	const mostTags = 5
	tags, _ := history.Tags(d.View)
	slices.SortStableFunc(tags, func(a, b history.Tag) int { return cmp.Compare(b.Point, a.Point) })
	for _, tag := range tags[:min(len(tags), mostTags)] {
		all = append(all, Landmark{tag.Name, "a tag", tag.Time})
	}
	if d.Last.Number != 0 && d.Last.Verdict != boots.Bad {
		all = append(all, Landmark{"boot", "the start of the last boot on record", d.Last.Time})
	}
	slices.SortStableFunc(all, func(a, b Landmark) int { return b.Time.Compare(a.Time) })
	if first, err := d.View.Entry(d.Since); err == nil {
		all = append(all, Landmark{d.Since.String(), "when history began", first.Time})
	}
	return all
}
