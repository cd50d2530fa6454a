package backend

import (
	"net/http"
	"strings"

	"github.com/minio/minio-go/v7/pkg/signer"
)

// defaultRegion is the region of a server that names none.
const defaultRegion = "us-east-1"

// regionKeeper undoes a guess of the client library's. For Amazon, the library
// looks the server up by region in a table, and takes that of us-east-1 for any
// region that is newer than the table. No option turns that off for every bucket.
type regionKeeper struct {
	next http.RoundTripper
	// server is the one that was named, and region is not us-east-1.
	server, region string
	credentials    Credentials
}

// RoundTrip readdresses a request that is bound for us-east-1, and signs it
// again, since the signature covers the server's name.
func (k regionKeeper) RoundTrip(request *http.Request) (*http.Response, error) {
	for _, guess := range []string{"s3.us-east-1.amazonaws.com", "s3.dualstack.us-east-1.amazonaws.com"} {
		bucket, guessed := strings.CutSuffix(request.URL.Host, guess)
		if !guessed {
			continue
		}
		request = request.Clone(request.Context())
		request.URL.Host = bucket + k.server
		request.Host = request.URL.Host
		request = signer.SignV4(*request, k.credentials.id, k.credentials.secret, k.credentials.token, k.region)
		break
	}
	return k.next.RoundTrip(request)
}

// keepRegion returns a transport that sends nothing to us-east-1 that is meant for another region.
func keepRegion(next http.RoundTripper, server, region string, credentials Credentials) http.RoundTripper {
	if region == defaultRegion {
		return next
	}
	// Amazon's global names stand for the server of whichever region is set.
	if server == "s3.amazonaws.com" || server == "s3-external-1.amazonaws.com" {
		server = "s3." + region + ".amazonaws.com"
	}
	return regionKeeper{next: next, server: server, region: region, credentials: credentials}
}
