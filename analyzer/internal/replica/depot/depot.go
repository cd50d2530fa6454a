// Package depot keeps named files in a directory or an S3 bucket. A file appears
// whole or not at all, and nothing is ever deleted. No server is contacted but
// the one that a Location names, and no error holds a credential.
package depot

import (
	"errors"
	"fmt"
	"io"
	"iter"
)

// The errors that callers tell apart.
var (
	ErrNoCredentials = errors.New("no credentials")
	ErrRefused       = errors.New("refused the credentials")
	// ErrDenied is the ErrRefused of credentials that may be right, and lack only this one right.
	ErrDenied = fmt.Errorf("%w", ErrRefused)
	// ErrNoPlace is for a bucket, or a directory above the depot's own, that is not there.
	ErrNoPlace = errors.New("does not exist")
)

// File is a file in a depot. Its name has slashes, and starts at the depot's top.
type File struct {
	Name string
	Size int64
}

// Depot is safe for concurrent use. A missing file is fs.ErrNotExist.
type Depot interface {
	fmt.Stringer
	// Put stores a file durably. Its name must stand for these bytes alone.
	Put(name string, data []byte) error
	// Get reads a file, but no more of it than its Size.
	Get(File) ([]byte, error)
	// Size looks at one file.
	Size(name string) (int64, error)
	// Dirs returns the directories at the top.
	Dirs() ([]string, error)
	// Files yields the files anywhere below a directory.
	Files(dir string) iter.Seq2[File, error]
}

// Access is what a bucket needs besides its Location.
type Access struct {
	Credentials Credentials
	// Region is for a server whose name has none. If empty, it is us-east-1.
	Region string
}

// Open makes no request and creates nothing.
func Open(l Location, access Access) (Depot, error) {
	if l.Dir != "" {
		return directory(l.Dir), nil
	}
	return openBucket(l, access)
}

func readUpTo(r io.Reader, size int64) ([]byte, error) {
	data := make([]byte, size)
	n, err := io.ReadFull(r, data)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return data[:n], err
}
