package backend

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"smartconfig/analyzer/internal/address"
	"smartconfig/shared/systest"
)

// catcher stands in for the network: it keeps each request, and sends nothing.
type catcher struct{ requests []*http.Request }

func (c *catcher) RoundTrip(request *http.Request) (*http.Response, error) {
	c.requests = append(c.requests, request)
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Etag": {`"x"`}}, Body: http.NoBody, Request: request}, nil
}

// signatureOf follows Amazon's Signature Version 4, for a request without a query.
func signatureOf(r *http.Request, region, secret string) string {
	names := regexp.MustCompile(`SignedHeaders=([^,]+)`).FindStringSubmatch(r.Header.Get("Authorization"))[1]
	canonical := r.Method + "\n" + r.URL.EscapedPath() + "\n\n"
	for name := range strings.SplitSeq(names, ";") {
		value := r.Header.Get(name)
		if name == "host" {
			value = r.URL.Host
		}
		canonical += name + ":" + value + "\n"
	}
	canonical += "\n" + names + "\n" + r.Header.Get("X-Amz-Content-Sha256")
	moment := r.Header.Get("X-Amz-Date")
	scope := []string{moment[:8], region, "s3", "aws4_request"}
	text := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", moment, strings.Join(scope, "/"), sha256.Sum256([]byte(canonical)))
	key := []byte("AWS4" + secret)
	for _, part := range append(scope, text) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	return fmt.Sprintf("Signature=%x", key)
}

func TestRequestsGoToTheRegionThatWasNamedEvenIfItIsNew(t *testing.T) {
	for _, c := range []struct{ place, setting, server, region string }{
		{"s3.xx-new-9.amazonaws.com/bucket", "", "bucket.s3.xx-new-9.amazonaws.com", "xx-new-9"},
		{"s3.xx-new-9.amazonaws.com/dotted.bucket", "", "s3.xx-new-9.amazonaws.com", "xx-new-9"},
		{"s3.dualstack.xx-new-9.amazonaws.com/bucket", "", "bucket.s3.dualstack.xx-new-9.amazonaws.com", "xx-new-9"},
		{"s3.cn-new-9.amazonaws.com.cn/bucket", "", "bucket.s3.cn-new-9.amazonaws.com.cn", "cn-new-9"},
		{"s3.amazonaws.com/bucket", "xx-new-9", "bucket.s3.xx-new-9.amazonaws.com", "xx-new-9"},
		{"s3.eu-west-1.amazonaws.com/bucket", "us-east-1", "bucket.s3.eu-west-1.amazonaws.com", "eu-west-1"},
		{"s3.us-east-1.amazonaws.com/bucket", "", "bucket.s3.us-east-1.amazonaws.com", "us-east-1"},
		{"server.invalid/bucket", "xx-new-9", "server.invalid", "xx-new-9"},
	} {
		location, err := address.Parse("https://"+c.place, "")
		systest.Must(t, err)
		network := &catcher{}
		b, err := openBucket(location, Access{Credentials{"id", "secret", "token"}, c.setting}, network)
		systest.Must(t, err)
		systest.Must(t, b.Put("name", []byte("bytes")))
		request := network.requests[0]
		if request.URL.Host != c.server || request.Host != c.server {
			t.Errorf("%s: the request went to %s, for %s", c.place, request.URL.Host, request.Host)
		}
		if got := request.Header.Get("Authorization"); !strings.HasSuffix(got, signatureOf(request, c.region, "secret")) {
			t.Errorf("%s: the signature is wrong: %s", c.place, got)
		}
	}
}

func TestPolicyNamesItsPartitionAndTakesAPrefixLiterally(t *testing.T) {
	for place, want := range map[string]string{
		"s3.eu-west-1.amazonaws.com/bucket":           `"arn:aws:s3:::bucket/web1/*"`,
		"s3.cn-north-1.amazonaws.com.cn/bucket/a":     `"arn:aws-cn:s3:::bucket/a/web1/*"`,
		"s3.us-gov-west-1.amazonaws.com/bucket/*$%22": `"arn:aws-us-gov:s3:::bucket/${*}${$}\"/web1/*"`,
	} {
		location, err := address.Parse("https://"+place, "")
		systest.Must(t, err)
		if got := Policy(location, "web1"); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", place, got)
		}
	}
}
