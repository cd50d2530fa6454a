package depot

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/minio/minio-go/v7/pkg/s3utils"
)

// Location is a directory, or a prefix in a bucket.
type Location struct {
	// Dir is empty for a bucket.
	Dir string

	scheme, server, bucket, prefix string
}

const bucketForm = "https://SERVER/BUCKET/PREFIX"

// IsURL reports whether text is meant as something other than a directory.
func IsURL(text string) bool {
	scheme, _, colon := strings.Cut(strings.ToLower(strings.TrimSpace(text)), ":")
	return strings.Contains(text, "://") || colon && (scheme == "s3" || scheme == "http" || scheme == "https")
}

// ParseLocation reads a directory's path or a bucket's URL. An s3:// URL names
// no server, so it needs an endpoint: no server is ever assumed. Errors do not
// repeat the text, which may hold a password.
func ParseLocation(text, endpoint string) (Location, error) {
	if !IsURL(text) {
		if text == "" {
			return Location{}, errors.New("a replica's place cannot be empty")
		} else if first, _, _ := strings.Cut(text, "/"); strings.Contains(first, ":") {
			return Location{}, errors.New("a replica is in a directory or at " + bucketForm + "; write ./ before a directory with a colon in its name")
		}
		return Location{Dir: path.Clean(text)}, nil
	}
	u, err := url.Parse(strings.TrimSpace(text))
	if err == nil && u.Scheme == "s3" && u.User == nil && u.Host != "" && endpoint != "" {
		u, err = url.Parse(strings.TrimSuffix(endpoint, "/") + "/" + u.Host + u.RequestURI())
	}
	switch {
	case strings.Contains(text, "@") || err == nil && (u.User != nil || u.RawQuery != "" || u.Fragment != ""):
		return Location{}, errors.New("a bucket's URL takes no credentials or query: write " + bucketForm)
	case err == nil && u.Scheme == "s3":
		return Location{}, errors.New("name the bucket's server too, as in https://s3.REGION.amazonaws.com/BUCKET/PREFIX")
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return Location{}, errors.New("a replica is in a directory or at " + bucketForm)
	}
	// The form that Amazon's console shows would be read with its prefix for the bucket.
	if bucket, region, found := strings.Cut(strings.ToLower(u.Host), ".s3."); found && strings.HasSuffix(region, "amazonaws.com") && !strings.Contains(region, ".vpce.") {
		return Location{}, fmt.Errorf("the bucket comes after the server: write https://s3.%.64s/%.64s/PREFIX", region, bucket)
	}
	l := Location{scheme: u.Scheme, server: strings.ToLower(u.Host)}
	l.bucket, l.prefix, _ = strings.Cut(path.Clean("/" + u.Path)[1:], "/")
	if s3utils.CheckValidBucketName(l.bucket) != nil {
		return Location{}, errors.New("the URL needs a valid bucket's name after its server, as in " + bucketForm)
	}
	return l, nil
}

// String returns the same text for the same place, and ParseLocation reads it.
func (l Location) String() string {
	if l.server == "" {
		return l.Dir
	}
	return (&url.URL{Scheme: l.scheme, Host: l.server, Path: path.Join("/", l.bucket, l.prefix)}).String()
}
