package main

// A keeper drives one tool that keeps a record of its site's /etc. Rows ask for further abilities
// through interfaces of their own, and a tool that lacks one sits that row out.
type keeper interface {
	// reset leaves the tool set up, with no history.
	reset() error
	// snapshot makes the first record of the whole tree.
	snapshot() error
	// recorded returns the paths that the record holds.
	recorded() ([]string, error)
	// storeDir returns the directory that holds the record.
	storeDir() string
}

// A tool makes keepers. Making one does no I/O.
type tool struct {
	name   string
	keeper func(s site, program string) keeper
}

var (
	product = tool{"sc", func(s site, program string) keeper { return sc{s, program} }}
	peers   = []tool{
		{"git", func(s site, program string) keeper { return git{s, program} }},
		{"etckeeper", func(s site, program string) keeper { return etckeeper{s, program} }},
		{"aide", func(s site, program string) keeper { return aide{s, program} }},
		{"restic", func(s site, program string) keeper { return restic{s, program} }},
	}
)
