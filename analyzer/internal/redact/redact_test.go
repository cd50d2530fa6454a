package redact

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

// expand turns a text with its secrets between « and » into an input and the
// result expected of it.
func expand(marked string) (input, want string) {
	for marked != "" {
		visible, rest, found := strings.Cut(marked, "«")
		input, want = input+visible, want+visible
		var secret string
		if secret, marked, _ = strings.Cut(rest, "»"); found {
			input, want = input+secret, want+Placeholder
		}
	}
	return input, want
}

const (
	sha512 = "$6$rounds=5000$Zq3kT9xw$Yl0p/4mB.vN2cR8sD1fG7hJ5kL3qW6eT9yU0iO"
	base64 = "/Anz5TF+lXXJte14tji3zlMNq+hd2rYUIgJBgB3fBmk="
)

// samples holds, by path, texts that are each masked as a file of their own.
func samples() map[string][]string {
	return map[string][]string{
		"/etc/shadow": {
			"root:«" + sha512 + "»:19000:0:99999:7:::", "bob:!«$y$j9T$abc$def»:19000::::::", "old:«ab01FAX.bQRSU»:1::::::",
			"daemon:*:19000:0:99999:7:::", "sshd:!:19000::::::", "a:!!:1::::::", "b:!*:1::::::", "c::1::::::",
			"#root:«ab01FAX.bQRSU»:1::::::", "# was " + "«" + sha512 + "»",
		},
		"/etc/gshadow-":            {"staff:«ab01FAX.bQRSU»::alice", "sudo:*::alice"},
		"/etc/passwd":              {"root:x:0:0:root:/root:/bin/bash", "token:x:9:9:secret: me:/:/bin/sh", "old:«ab01FAX.bQRSU»:5:5::/:/bin/sh"},
		"/etc/group":               {"secret:x:100:alice"},
		"/etc/nginx/.htpasswd":     {"alice:«$apr1$x$y»", "bob:«plain text»"},
		"/etc/mosquitto/passwd":    {"alice:«plain»"},
		"/root/.pgpass":            {"db:5432:*:alice:«hunter2»"},
		"/etc/ppp/chap-secrets":    {`"my name" * «hunter2 *»`, "# client server secret IP"},
		"/etc/ldap.secret":         {"«hunter2»", "«two words»"},
		"/etc/exim4/passwd.client": {"mail.example.org:bob:«abc»", "# a file of host:login:password"},
		"/etc/grub.d/40_custom":    {"password_pbkdf2 root «grub.pbkdf2.sha512.10000.9290F727ED06C38B.A1B2»", "password root «hunter»"},
		"/etc/nsswitch.conf":       {"passwd:         files systemd", "passwd: compat", "shadow: files"},
		"/etc/sudoers":             {"%admin ALL=(ALL) NOPASSWD: ALL", "bob ALL = PASSWD: /usr/bin/passwd root", "bob ALL=PASSWD:ALL", "Defaults passwd_tries=3"},
		"/etc/login.defs":          {"PASS_MAX_DAYS\t99999", "# Password aging", "#\tPASS_MIN_DAYS\tMinimum number of days allowed between password changes."},
		"/etc/fstab":               {"//nas/a /mnt cifs user=bob,password=«a,b»,uid=1 0 0", "//nas/a /mnt cifs credentials=/root/.smb 0 0", "# <dump> <pass>"},
		"/root/.netrc":             {"machine example.org login bob password «hunter»", "  password «hunter»"},
		"/etc/apt/apt.conf.d/01":   {`Acquire::http::Proxy "http://bob:«p@ss»@proxy:3128/";`},
		"/etc/pam.d/common-password": {
			"password required pam_unix.so", "password\t[success=1 default=ignore]\tpam_unix.so obscure use_authtok try_first_pass yescrypt",
			"password include system-auth", "password requird pam_unix.so", "-password optional pam_gnome_keyring.so", "@include common-password",
			"# password sufficient pam_ldap.so", "auth required pam_mysql.so user=a passwd=«b1» host=c",
		},
		"/etc/ssh/sshd_config": {
			"PasswordAuthentication no", "PermitEmptyPasswords no", "#PermitRootLogin prohibit-password",
			"AuthenticationMethods publickey,password publickey,keyboard-interactive", "HostKey /etc/ssh/ssh_host_ed25519_key",
		},
		"/etc/samba/smb.conf": {
			"unix password sync = yes", "passwd program = /usr/bin/passwd %u", "password server = dc1",
			`passwd chat = *Enter\snew\s*\spassword:* %n\n *password\supdated\ssuccessfully* .`,
		},
		"/etc/snmp/snmpd.conf": {
			"rocommunity «public» default -V systemonly", "com2sec local 10.0.0.0/8 «public»", "trap2sink host «private»",
			"createUser bob SHA «authpass AES privpass»", "# rocommunity: a SNMPv1/SNMPv2c read-only access community name",
		},
		"/etc/wpa_supplicant.conf": {`  psk="«correct horse»"`, "\t#psk=«0123abcd»", `wep_key0="«abcde»"`, "key_mgmt=WPA-PSK", "psk-flags=0", `private_key="/etc/k.pem"`},
		"/etc/wg0.conf":            {"PrivateKey = «" + base64 + "»", "presharedkey=«" + base64 + "»", "PublicKey = " + base64},
		"/etc/x.service": {
			`Environment="DB_PASSWORD=«a b»" "HOST=db"`, "Environment=API_TOKEN=«abc» HOST=db", "ExecStart=/bin/x --token «abc» --verbose",
			"ExecStart=/bin/x --password ${PASSWORD}", "LoadCredential=password:/etc/x/pw", "ExecStart=/bin/systemd-ask-password --no-tty",
		},
		"/etc/app.conf": {
			`Password "«x»"`, "psk=«no more secrets»", "secret = \"«one»\n  «two»\"\nport = 1", "secret = \"«slip»\nhost = \"db\"",
			"password=«hunter2»", "PASSWORD \t=  «two words # and more»", "Password \"«x y»\"", "password «two words»", "password = «123456»",
			"password=«$ecret1»", `password = "«a\"b»" # why`, `password = "«unclosed»`, "; password = «old one»", "# requirepass «foobared»",
			"// secret: «abc»", "# old password: «hunter2»", "bindpw «secret»", "requirepass «a b c»", "wpa-psk «my home network»", "\ufeffpassword=«a b»",
			"ldap_default_authtok = «abc»", "aws_secret_access_key = «abc»", "AuthPass=«abc»", `secret "«c2VjcmV0»";`, "userPassword:: «c2VjcmV0»",
			"rootpw «{SSHA}abcdefghijklmnopqrstuvwx»", "APP_KEY=«base64:Zq3kT9xwYl0p4mBvN2cR8s»", `bob Cleartext-Password := "«abc»"`,
			"neighbor 10.0.0.1 password «abc»", "stats auth admin:«abc»", "user bob on >«abc» ~*", "//registry.example.org/:_authToken=«abc»",
			"dsn = Server=db;Password=«abc»;User=bob", "conninfo = 'host=db password=«abc» user=bob'", "url = redis://:«a/b»@db/0",
			"url = https://example.org/?a=1&token=«abc»&b=2", `proxy_set_header Authorization "Basic «Ym9iOng=»";`,
			"hook https://hooks.slack.com/services/«T0/B0/abc»", "x = «ghp_0123456789abcdefghijklmnop»",
			"#BindPasswd: «secret»", "# password = «password»", "secret = «pass:insta # for both»", "url = postgres://app:«password»@db/app",
			"# proxy=http://user:«pass»@host/",
			"password = \"\"\"\n«one»\n«two»\"\"\"\nport = 1",
			"-----BEGIN EC PRIVATE KEY-----\n«MHcCAQEE»\n«AwEHoUQ=»\n-----END EC PRIVATE KEY-----\nport",

			"kpasswd 464/tcp", "private_key = $dir/private/ca.pem", "secret = $section::secret", "tls_privatekey = CONFDIR/exim.key",
			"tls_privatekey = MAIN_TLS_PRIVATEKEY", "spf = pass:softfail:neutral", `^agent and passphrase cache\.$`, "# Get a token: https://example.org/1",
			"password_file=/path", "password = /etc/app/password", "password=", `password = ""`, "password = $DB_PASSWORD", "use_password = yes",
			"password = <your password>", "password_encryption = md5", "proxy_pass http://backend;", "token: 3000", "key = name", "set community 65000:1",
			"# Set the password here.", "# password: the one to log in with", "# the password for user2 is kept elsewhere", "# see /etc/passwd: accounts",
			"url = https://example.org:8080/a@b", "url = ssh://git@example.org/x", "Change your password now",
			"-----BEGIN CERTIFICATE-----\nMHcCAQEE\n-----END CERTIFICATE-----",
		},
		"/etc/app.yaml": {
			"wifis:\n  wlan0:\n    access-points:\n      home:\n        password: \"«abc»\"", "- password: «a b»", "password: '«it''s»'",
			"a:\n  token: |-\n    «one»\n\n    «# two»\n  port: 1", "# secret: >\n#   «one»\n# port: 1", "password:\n  «abc»\nport: 1",
			"db: {user: bob, password: «abc» }", "- name: DB_PASSWORD\n  value: «abc»\n- name: HOST\n  value: db", "Authorization: Bearer «abc»",
			"secret:\n  secretName: tls", "password: {{ vault_password }}", "password: !secret db", "password: null", "lock_passwd: true",
		},
		"/etc/app.json": {
			`{"user":"bob","password":"«a\"b»","apiKey": "«c»", "port":1}`, `{"auth": "«Ym9iOmh1bnRlcjIxMjM0NQ==»"}`, `"x": "{\"token\":\"«abc»\"}"`,
			`"k": "-----BEGIN PRIVATE KEY-----«\nMIIEvQIBADANBgkq\n»-----END PRIVATE KEY-----\n"`, `{"password": null, "secret": {`, `{"token":false,"a":1}`,
		},
		"/etc/app.xml": {
			"<password>«a b»</password><port>1</port>", `<user name="bob" password="«abc»"/>`, `<property name="db.password" value="«abc»"/>`,
			`<entry key="password">«abc»</entry>`, "<name>db.password</name>\n<value>«abc»</value>", "<secret><![CDATA[«a<b»]]></secret>",
			"<password>\n  «abc»\n</password>", "<password>${env.PASSWORD}</password>", "<password/>", "<!-- put <password> here -->",
		},
		"/etc/app.php": {
			"$cfg['password'] = '«abc»';", "define( 'DB_PASSWORD', '«abc»' );", "'secret' => '«$abc»',", `$dbpass="«abc»";`,
			"$password = getenv('PASSWORD');", "'password' => $password,",
		},
		"/etc/cron.daily/backup.sh": {
			"export DB_PASSWORD='«it'\\''s»'", "PGPASSWORD=«abc» pg_dump db", "mysqldump -u bob -p«abc» db", `curl -H "Authorization: Bearer «abc»" host`,
			`PASSWORD="$1"`, "token=$(cat /run/token)", "PASS=$pass", `read -p "Password: " password`, `echo "bad password for $user"`,
			`[ "$password" = "$again" ]`, "x=${PASSWORD:-$OTHER}", "getent passwd www-data", "passwd root", `curl -H "Authorization: Bearer $TOKEN" host`,
		},
	}
}

func TestMask(t *testing.T) { checkSamples(t, samples()) }

func checkSamples(t *testing.T, byPath map[string][]string) {
	t.Helper()
	for path, texts := range byPath {
		for _, text := range texts {
			for _, marked := range []string{text, text + "\n", strings.ReplaceAll(text+"\n", "\n", "\r\n")} {
				input, want := expand(marked)
				if got, found := Mask(path, []byte(input)); string(got) != want || found != (want != input) {
					t.Errorf("%s: %q\n got %q, %v\nwant %q", path, input, got, found, want)
					break
				}
			}
		}
	}
}

func TestText(t *testing.T) {
	for _, marked := range []string{
		"app --password=«x» --user bob", "app --token «abc» --verbose", "app --api-key '«a b»' run", "PGPASSWORD=«abc» psql -h db",
		"git clone https://bob:«abc»@example.org/x", "git clone https://«a1B2c3D4e5F6g7H8i9»@example.org/x", "sshpass -p «abc» ssh -p 22 host",
		"curl -u bob:«abc» host", "mysql -p«abc» db", "usermod -p «" + sha512 + "» bob", "nmcli device wifi connect home password «hunter2»",
		"", "mysql -p db", "passwd bob", "vim /etc/passwd /etc/shadow", "app --password-file /run/pw", "psql --no-password db",
		"app --password --verbose", "/run/secrets/token", "rotate the password for bob",
	} {
		input, want := expand(marked)
		if got := Text(input); got != want {
			t.Errorf("Text(%q) = %q, want %q", input, got, want)
		}
	}
}

func TestCleanContentIsNotCopied(t *testing.T) {
	content := []byte("PasswordAuthentication no\n")
	if got, _ := Mask("/etc/ssh/sshd_config", content); &got[0] != &content[0] {
		t.Error("the result is a copy")
	}
}

func FuzzMaskKeepsLines(f *testing.F) {
	for _, byPath := range []map[string][]string{samples(), secretFileSamples(), serviceSamples()} {
		for path, texts := range byPath {
			input, _ := expand(strings.Join(texts, "\n"))
			f.Add(path, []byte(input))
		}
	}
	f.Fuzz(func(t *testing.T, path string, content []byte) {
		original := string(content)
		masked, found := Mask(path, content)
		if string(content) != original {
			t.Fatal("the input was modified")
		}
		if found == bytes.Equal(masked, content) {
			t.Fatalf("found = %v, but %q became %q", found, content, masked)
		}
		for _, end := range []string{"\n", "\r\n"} {
			if strings.Count(string(masked), end) != strings.Count(original, end) {
				t.Fatalf("line ends differ between %q and %q", content, masked)
			}
		}
		want := bytes.Split(masked, []byte("\n"))
		for n := range min(len(want), 50) + 1 {
			got := Head(path, content, n)
			if got == nil {
				got = bytes.Split(content, []byte("\n"))[:n]
			}
			if !slices.EqualFunc(got, want[:n], bytes.Equal) {
				t.Fatalf("Head(%q, %d) = %q, want %q", content, n, got, want[:n])
			}
		}
		if got := Text(original); got != original && !strings.Contains(got, Placeholder) {
			t.Fatalf("Text(%q) = %q", original, got)
		}
	})
}

func BenchmarkMask(b *testing.B) {
	for _, unit := range []string{
		"listen_address = 10.0.0.1 # where to accept clients\n", "password = hunter2\n", "\n", "a", "password ", "key=", "password=$A",
		`key="`, `key="password">`, "<key><![CDATA[", `user "`, "<key>", "<password ", "://a:", "$6$", "{SHA}", "Bearer a/", "token ", "curl -u ", "-----BEGIN PRIVATE KEY-----",
	} {
		b.Run(strings.TrimSpace(unit), func(b *testing.B) {
			content := bytes.Repeat([]byte(unit), 8<<20/len(unit))
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				Mask("/etc/app.conf", content)
			}
		})
	}
}
