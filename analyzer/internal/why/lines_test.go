package why

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// randomText has few distinct lines, so that many are alike, move, or differ only in spacing.
func randomText(random *rand.Rand) []byte {
	choices := []string{"a 1\n", "a 2\n", " a 1\n", "b\n", "c {\n", "}\n", "\n"}
	var text strings.Builder
	for range random.IntN(12) {
		text.WriteString(choices[random.IntN(len(choices))])
	}
	if random.IntN(4) == 0 {
		text.WriteString("unended")
	}
	return []byte(text.String())
}

func TestEditsLeadFromEachVersionToTheNextAndBack(t *testing.T) {
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 1))
		var ids numberer
		first := randomText(random)
		lines := ids.number(first)
		var rewrites []rewrite
		for range 4 {
			next := randomText(random)
			r := ids.rewrite(lines, next, nil)
			lines = r.applyTo(lines, false)
			if got := join(lines); !slices.Equal(got, next) {
				t.Fatalf("seed %d: the edits make %q, want %q", seed, got, next)
			}
			rewrites = append(rewrites, r)
		}
		for _, r := range slices.Backward(rewrites) {
			lines = r.reversed().applyTo(lines, false)
		}
		if got := join(lines); !slices.Equal(got, first) {
			t.Fatalf("seed %d: taking all back leaves %q, want %q", seed, got, first)
		}
	}
}

func TestOldEditIsTakenBackOnlyWhileItStands(t *testing.T) {
	for _, test := range []struct {
		versions []string
		want     string
	}{
		{[]string{"a 1|b", "a 2|b", "new|a 2|b|end"}, "new|a 1|b|end"},
		{[]string{"a|b", "a|bad|b", "a|b|  bad"}, "a|b"},
		{[]string{"a|b|c", "a|c", "new|a|c"}, "new|a|b|c"},
		{[]string{"a 1|b", "a 2|b", "a 1|b", "a 2|b"}, "a 2|b"},
	} {
		text := func(version string) []byte { return []byte(strings.ReplaceAll(version, "|", "\n") + "\n") }
		var ids numberer
		oldest := ids.rewrite(ids.number(text(test.versions[0])), text(test.versions[1]), nil)
		lines := oldest.to
		for _, version := range test.versions[2:] {
			lines = ids.rewrite(lines, text(version), nil).to
		}
		if got := join(oldest.reversed().applyTo(lines, false)); !slices.Equal(got, text(test.want)) {
			t.Errorf("%q without its first edit is %q, want %q", test.versions, got, test.want)
		}
	}
}
