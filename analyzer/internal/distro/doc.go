// Package distro holds what SmartConfig knows of other programs and of how
// distributions differ: which units are vital, and what makes a changed file take
// effect. The knowledge is kept as tables. The package runs no program and
// writes nothing.
package distro
