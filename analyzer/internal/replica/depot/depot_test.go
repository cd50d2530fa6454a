package depot

import (
	"strings"
	"testing"
)

func TestOnePlaceHasOneName(t *testing.T) {
	for text, want := range map[string]string{
		"/srv//history/":                  "/srv/history",
		"./a:b":                           "a:b",
		"HTTPS://S3.invalid/bucket//a/b/": "https://s3.invalid/bucket/a/b",
		"http://[::1]:9000/bucket":        "http://[::1]:9000/bucket",
		"s3://bucket/a":                   "http://endpoint.invalid/bucket/a",
	} {
		if l, err := ParseLocation(text, "http://endpoint.invalid/"); err != nil || l.String() != want {
			t.Errorf("%q: got %v, %v", text, l, err)
		}
	}
	for _, text := range []string{
		"", "s3://bucket", "s3:server.invalid/bucket", "https://server.invalid", "https:/server.invalid/bucket", "ftp://server.invalid/bucket",
		"https://bucket.s3.eu-west-1.amazonaws.com/history",
		"me@server.invalid:dir", "https://me:hunter2@server.invalid/bucket", "https://me:hun/ter2@server.invalid/bucket", "https://server.invalid/bucket?key=hunter2",
	} {
		if l, err := ParseLocation(text, ""); err == nil || strings.Contains(err.Error(), "ter2") {
			t.Errorf("%q: got %v, %v", text, l, err)
		}
	}
}

func TestCredentialsAreReadHoweverTheyWereSaved(t *testing.T) {
	for _, text := range []string{
		"AWS_ACCESS_KEY_ID=id\nAWS_SECRET_ACCESS_KEY=hunter2=",
		"\ufeff# mine\r\n\r\nexport AWS_ACCESS_KEY_ID='id'\r\n\texport\tAWS_SECRET_ACCESS_KEY=\"hunter2=\" # new\r\n",
		"[other]\naws_access_key_id = no\n; mine\n[Default]\naws_access_key_id = id\naws_secret_access_key = hunter2=\nregion = x\n",
		"[only]\naws_access_key_id = id\naws_secret_access_key = hunter2=\n",
	} {
		if c, err := ParseCredentials([]byte(text)); err != nil || c != (Credentials{id: "id", secret: "hunter2="}) {
			t.Errorf("%q: got %v, %v", text, c, err)
		}
	}
	for text, want := range map[string]string{
		"":                              "neither",
		"id:hunter2":                    "line 1",
		"AWS_SECRET_ACCESS_KEY=hunter2": "only one",
		"[a]\nx=hunter2\n[b]\nx=1":      "several profiles",
		"x=hunter2\nx=hunter3":          "line 2",
		"credential_process = false":    "neither",
	} {
		if _, err := ParseCredentials([]byte(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
