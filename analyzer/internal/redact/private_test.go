package redact

import (
	"strings"
	"testing"
)

func TestPrivateKeepsOnlyNames(t *testing.T) {
	for _, marked := range []string{
		"«hunter2»", "«bob»\n«hunter2»", "«bob hunter2»", "«bob:hunter2»", "«c2VjcmV0cw==»", "«secrets=»", "«Zq3kT9xw=Yl0p»", "«#hunter2»",
		"«correct horse battery staple»", "«1234 => 5678»", `«"Zq3kT9xwYl0p4mBvN2cR8s": "admin"»`, "«\xff\xfe»\n«a=b»",
		"[main]\nhost = «db»\n\nport=«1»", "export TOKEN=«abc»", "# «was hunter2»", "# host = «db»", "a:\n  - «b»\n  - c: «d»",
		"{\n  \"a\": «\"b\",»\n  \"c\": [\n    «1»\n  ]\n}", "<a>\n  <b>«c</b>»\n</a>", "server {\n  listen «80;»\n}", "requirepass «a b»",
		"token: «|»\n  «inner: text»", "$dbhost = «'db';»", "",
	} {
		input, want := expand(marked)
		got, found := Private("/etc/app", []byte(input))
		if string(got) != want || found != (input != want) {
			t.Errorf("%q\n got %q, %v\nwant %q", input, got, found, want)
		}
	}
}

func TestSecretsAwayFromTheirNames(t *testing.T) {
	checkSamples(t, map[string][]string{
		"/etc/shadow": {
			"root«" + sha512 + "»:19000:0:99999:7:::", "root:«" + sha512 + "19000»:0:99999:7:::", "«oldab01FAX.bQRSU»:1::::::",
			"root::«ab01FAX.bQRSU»:1::::::", "root «ab01FAX.bQRSU»:1::::::", "«Yl0p/4mB.vN2cR8s»:19000:0:99999:7:::", "daemon*:19000:0:99999:7:::",
		},
		"/etc/passwd": {"root«" + sha512 + "»:0:0::/root:/bin/sh", "host$:x:9:9::/:/bin/false"},
		"/etc/app.conf": {
			"url = https://example.org/hooks/«a1B2c3D4e5F6g7H8i9»/send", "url = https://example.org/?k=«a1B2c3D4e5F6g7H8i9»&b=1",
			"url = https://example.org?sig=«a%2Fb1»&b=1", "url = https://example.org/«0a1b2c3d-1111-4222-8333-444455556666»",
			"url = https://example.org/pool/linux-6.1.0-18-amd64.tar.gz", "# https://example.org/a/commit/1f87b595725ac58dd977beef14b97461",
			"dsn = bob:«p@ss»@tcp(db:3306)/app", "dsn=bob:«abc»@unix(/run/db)/app", "dsn = bob@tcp(db)/app",
			"password =\n  «abc»\nport = 1", "password = \\\n«abc»\nport = 1", "password\n«hunter2»", "\"password\":\n«\"abc\"»",
			"password =\nskip-networking", "password=\n  host=db",
			"tokens:\n- «abc»\n- «def»\nhosts:\n- db", "passwords = [\n  «\"abc\"»,\n]\nport = 1", "api_keys: [«a, b»]", "password = «[a]b»",
			"keys:\n  - name\n  - «" + base64 + "»", "ssh_authorized_keys:\n  - " + sshKey, "secrets:\n  - name: tls",
		},
	})
}

func TestKnownFormatsAreFoundByPath(t *testing.T) {
	for _, path := range strings.Fields("/etc/sudoers /etc/pam.d/sshd /home/a/.ssh/authorized_keys /etc/postgresql/15/main/pg_hba.conf") {
		if !Known(path) {
			t.Errorf("%s is not known", path)
		}
	}
	for _, path := range strings.Fields("/etc/app/passwd /etc/systemd/network/wg0.psk /etc/crontab /home/a/.ssh/environment") {
		if Known(path) {
			t.Errorf("%s is known", path)
		}
	}
}

func TestPrivateCommandsKeepTheirScheduleAndProgram(t *testing.T) {
	for path, samples := range map[string][]string{
		"/var/spool/cron/crontabs/root": {
			"*/5 1-3 * jan,feb mon-fri /usr/bin/backup «/srv hunter2»", "@reboot ./start", "#0 3 * * * backup «hunter2»",
			"0 3 * * * «PIN=1234 backup»", "0 3 * * * «'hunter2'»", "MAILTO=bob", "CODE=«hunter2»", "# «1 2 3 hunter2 now»", "«1 2 3»", "# «m h dom»",
		},
		"/etc/cron.d/backup": {"0 3 * * * root backup «hunter2»"},
		"/etc/network/interfaces.d/wlan0": {
			"auto wlan0\niface wlan0 inet static\n  address 10.0.0.2/24\n  wpa-ssid home\n  wpa-psk «hunter2»\n  wpa-other «hunter2»",
			"  up ip route add default via 10.0.0.1", "  up ip «xfrm state add enc aes hunter2»", "  pre-up /usr/bin/join «home hunter2»",
			"  up ip «link; join hunter2»", "# «was hunter2»", "«hunter2»",
		},
	} {
		for _, marked := range samples {
			input, want := expand(marked)
			if got, _ := Private(path, []byte(input)); string(got) != want {
				t.Errorf("%s: %q\n got %q\nwant %q", path, input, got, want)
			}
		}
	}
}
