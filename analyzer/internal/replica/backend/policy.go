package backend

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"smartconfig/analyzer/internal/address"
)

// policyForm takes the objects' resource, the bucket's, and the pattern of keys.
// Listing is a right on the bucket, so only a condition can confine it to a prefix.
const policyForm = `{
  "Version": "2012-10-17",
  "Statement": [
    {
      "Effect": "Allow",
      "Action": ["s3:PutObject", "s3:GetObject"],
      "Resource": %s
    },
    {
      "Effect": "Allow",
      "Action": "s3:ListBucket",
      "Resource": %s,
      "Condition": {"StringLike": {"s3:prefix": %s}}
    }
  ]
}`

// Policy returns the IAM policy that lets one host push to a bucket, check what it
// has pushed, and pull that back. It grants nothing on any other host's history.
func Policy(l address.Location, host string) string {
	partition := "aws"
	if strings.Contains(l.Server, ".amazonaws.com.cn") {
		partition = "aws-cn"
	} else if strings.Contains(l.Server, "us-gov-") {
		partition = "aws-us-gov"
	}
	// These are the policy language's ways to write its special characters as themselves.
	literal := strings.NewReplacer("*", "${*}", "?", "${?}", "$", "${$}")
	keys := literal.Replace(path.Join(l.Prefix, host)) + "/*"
	bucket := "arn:" + partition + ":s3:::" + l.Bucket
	return fmt.Sprintf(policyForm, jsonString(bucket+"/"+keys), jsonString(bucket), jsonString(keys))
}

func jsonString(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always can be
	return quoted
}
