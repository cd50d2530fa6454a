// Package torture has only tests. They put the store, the restore engine and the
// binaries through crashes, faults, corruption and crowds, all drawn from a seed.
// "make test" runs a few rounds of each, and "make torture" the full counts.
package torture
