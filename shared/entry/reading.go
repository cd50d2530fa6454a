package entry

// Reading is one look at a path on a disk.
type Reading struct {
	Path string
	State
	// Content is a File's bytes.
	Content []byte
	// Stamp may stand in for the state until it moves. It is zero if the path
	// changed so recently that a further write could leave it as it is.
	Stamp Stamp
	// Unsteady is set if the path changed during every attempt to read it.
	Unsteady bool
}
