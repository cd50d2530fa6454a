package backend

import (
	"strings"
	"testing"
)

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
