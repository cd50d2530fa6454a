// Package accounts reads the text of a machine's passwd, group and shadow files.
//
// It does no I/O and never asks NSS, so its answers are about the machine being recorded rather
// than the one it runs on. It never fails: these files are needed most when they are damaged, so
// a line that makes no sense is skipped and the rest still count.
package accounts

import "iter"

// identities yields, in order, the records of passwd or group that have a name and an id. That is
// less than a login needs: an account whose line is damaged further on still owns its files.
func identities(file []byte) iter.Seq2[uint32, Record] {
	return func(yield func(uint32, Record) bool) {
		for r := range Records(string(file)) {
			id, ok := r.ID(2)
			if !ok || r.Field(0) == "" || r.IsNIS() {
				continue
			}
			if !yield(id, r) {
				return
			}
		}
	}
}
