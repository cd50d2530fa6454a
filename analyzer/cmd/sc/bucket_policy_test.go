package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"

	"smartconfig/analyzer/internal/address"
	"smartconfig/analyzer/internal/replica/backend"
	"smartconfig/shared/s3test"
	"smartconfig/shared/systest"
)

// iamPolicy is as much of Amazon's policy language as a replica needs. The test
// server reads such policies differently, so the proxy in front of it enforces them.
type iamPolicy struct {
	Statement []struct {
		Effect    string
		Action    oneOrMore
		Resource  string
		Condition struct{ StringLike map[string]string }
	}
}

type oneOrMore []string

func (list *oneOrMore) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		text = fmt.Appendf(nil, "[%s]", text)
	}
	return json.Unmarshal(text, (*[]string)(list))
}

func like(pattern, text string) bool {
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$").MatchString(text)
}

// allows fails a condition on a key that the request does not have, as IAM does.
func (p iamPolicy) allows(action, resource string, keys map[string]string) bool {
	for _, s := range p.Statement {
		applies := s.Effect == "Allow" && slices.Contains(s.Action, action) && like(s.Resource, resource)
		for key, pattern := range s.Condition.StringLike {
			value, given := keys[key]
			applies = applies && given && like(pattern, value)
		}
		if applies {
			return true
		}
	}
	return false
}

// enforce answers as Amazon's manual says: listing is a right on the bucket, and
// a missing object is forbidden to whoever may not list the bucket.
func (p *pusher) enforce(text string) {
	var policy iamPolicy
	systest.Must(p, json.Unmarshal([]byte(text), &policy))
	const bucket = "arn:aws:s3:::" + s3test.Bucket
	p.setMeddle(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		object := "arn:aws:s3:::" + strings.TrimPrefix(r.URL.Path, "/")
		var allowed bool
		switch {
		case r.URL.Query().Has("list-type"):
			allowed = policy.allows("s3:ListBucket", bucket, map[string]string{"s3:prefix": r.URL.Query().Get("prefix")})
		case r.Method == http.MethodPut:
			allowed = policy.allows("s3:PutObject", object, nil)
		case policy.allows("s3:GetObject", object, nil):
			answer := httptest.NewRecorder()
			server.ServeHTTP(answer, r)
			allowed = answer.Code != http.StatusNotFound || policy.allows("s3:ListBucket", bucket, nil)
		}
		if allowed {
			server.ServeHTTP(w, r)
			return
		}
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, "<Error><Code>AccessDenied</Code></Error>")
	})
}

// rightsOnObjects grants some actions on the host's keys, and none on the bucket.
func (p *pusher) rightsOnObjects(actions string) string {
	return fmt.Sprintf(`{"Statement": [{"Effect": "Allow", "Action": [%s], "Resource": "arn:aws:s3:::%s/%s/web1/*"}]}`, actions, s3test.Bucket, p.Name())
}

func (p *pusher) policy() string {
	location, err := address.Parse(p.url, "")
	systest.Must(p, err)
	return backend.Policy(location, "web1")
}

func (p *pusher) expectState(want string) {
	p.Helper()
	p.expect(0, `"state":"`+want+`"`, "status", "--json")
}

func (p *pusher) keys(server *s3test.Server) (keys []string) {
	for object := range server.Client.ListObjectsIter(p.Context(), s3test.Bucket, minio.ListObjectsOptions{Prefix: p.Name() + "/", Recursive: true}) {
		systest.Must(p, object.Err)
		keys = append(keys, object.Key)
	}
	return keys
}

func (p *pusher) emptyBucket(server *s3test.Server) {
	for _, key := range p.keys(server) {
		systest.Must(p, server.Client.RemoveObject(p.Context(), s3test.Bucket, key, minio.RemoveObjectOptions{}))
	}
}

// catchUp pushes until the machine's new key has been recorded and pushed too.
func (p *pusher) catchUp() {
	p.Helper()
	p.push(0, "pushed")
	p.changed("second")
	p.push(0, "pushed")
}

func printedPolicyIsEnough(p *pusher) {
	p.enforce(`{}`)
	p.push(1, p.policy())
	p.enforce(p.rightsOnObjects(`"s3:PutObject"`))
	p.push(0, p.policy())
	p.expectState("unreadable")
	p.enforce(strings.Replace(p.policy(), `, "s3:GetObject"`, "", 1))
	p.push(0, p.policy())
	p.expectState("unreadable")

	p.enforce(p.policy())
	p.push(0, "nothing to push")
	p.expectState("current")
	signer := printedSigner.FindString(p.sh("cat var/lib/smartconfig/replicas/*.json"))
	p.expect(0, "pulled", "--home", p.TempDir(), "pull", p.url, "--host", "web1", "--signer", signer, "-i", p.identity)
	p.expect(1, "AccessDenied", "pull", p.url, "--list", "--host", "web10")

	manual, err := os.ReadFile("../../../docs/replicas.md")
	systest.Must(p, err)
	if example := backend.Policy(address.Location{Bucket: "my-bucket", Prefix: "history"}, "web1"); !bytes.Contains(manual, []byte(example)) {
		p.Errorf("the manual lacks the policy:\n%s", example)
	}
}

func emptiedBucketIsNoticedUnderThePolicy(p *pusher, server *s3test.Server) {
	p.enforce(p.policy())
	p.catchUp()
	p.expectState("current")
	p.emptyBucket(server)
	p.changed("third")
	p.push(1, "no longer has all that was pushed")
	p.expectState("incomplete")
}

// emptiedBucketIsNoticedWithoutListing puts the right to list on the objects, where it means nothing.
func emptiedBucketIsNoticedWithoutListing(p *pusher, server *s3test.Server) {
	p.enforce(p.rightsOnObjects(`"s3:PutObject", "s3:GetObject", "s3:ListBucket"`))
	p.catchUp()
	p.expectState("unreadable")
	p.emptyBucket(server)
	p.push(1, "piece 2 is gone, or may no longer be read")
	p.expectState("failing")
	for _, change := range []string{"third", "fourth"} {
		p.changed(change)
		p.push(1, "piece 2 is missing or changed")
		p.expectState("incomplete")
	}
}

func rewrittenPieceIsNoticed(p *pusher, server *s3test.Server) {
	p.catchUp()
	first := p.push(0, "nothing to push")
	if again := p.push(0, "nothing to push"); first != "GET GET GET" || again != "GET GET" {
		p.Errorf("a listing and both pieces took %q, and a listing and the head %q", first, again)
	}
	key := p.keys(server)[0]
	object, err := server.Client.GetObject(p.Context(), s3test.Bucket, key, minio.GetObjectOptions{})
	systest.Must(p, err)
	defer object.Close()
	data, err := io.ReadAll(object)
	systest.Must(p, err)
	data[len(data)/2]++
	_, err = server.Client.PutObject(p.Context(), s3test.Bucket, key, bytes.NewReader(data), int64(len(data)), minio.PutObjectOptions{DisableContentSha256: true})
	systest.Must(p, err)
	p.push(1, "piece 1 is missing or changed")
}
