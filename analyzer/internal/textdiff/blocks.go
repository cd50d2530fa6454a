package textdiff

import (
	"strconv"

	"github.com/pmezard/go-difflib/difflib"
)

// blockBudget is the total blockCost that one comparison may spend.
const blockBudget = 1 << 21

// blockCost bounds the steps of solveByBlocks, which is cubic at worst.
func blockCost(r region) int {
	const setup, maxLines = 1024, 1024
	if r.lines() > maxLines {
		return blockBudget + 1
	}
	n, m := r.a.len(), r.b.len()
	return setup + n*m*min(n, m)
}

// solveByBlocks keeps the longest block of lines common to both sides, and then
// does the same before and after it.
func solveByBlocks(r region) {
	// Auto-junk would refuse to match frequent lines, and so inflate the diff.
	const autoJunk = false
	matcher := difflib.NewMatcherWithJunk(spell(r.a.symbols), spell(r.b.symbols), autoJunk, nil)

	var from point
	for _, block := range matcher.GetMatchingBlocks() { // the last is empty, at r's end
		r.between(from, point{block.A, block.B}).changeAll()
		from = point{block.A + block.Size, block.B + block.Size}
	}
}

// spell returns strings that are cheap to compare however long the lines are.
func spell(symbols []symbol) []string {
	names := make([]string, len(symbols))
	for i, s := range symbols {
		names[i] = strconv.Itoa(int(s))
	}
	return names
}
