package secret

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// Every key here is made from a fixed seed when the tests run, and protects nothing.
func noise(seed byte, n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(b) // it cannot fail
	return b
}

func encoded(n int) string { return base64.StdEncoding.EncodeToString(noise(1, n)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func derKey() []byte {
	return must(x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(noise(2, ed25519.SeedSize))))
}

func armor(label, headers, body string, width int) string {
	text := "-----BEGIN " + label + "-----\n" + headers
	for ; len(body) > width; body = body[width:] {
		text += body[:width] + "\n"
	}
	return text + body + "\n-----END " + label + "-----\n"
}

func certificate() string { return armor("CERTIFICATE", "", encoded(900), 64) }

func textKeys() map[string]string {
	urlSafe := base64.RawURLEncoding.EncodeToString(noise(3, 32))
	return map[string]string{
		"PKCS 8":        armor("PRIVATE KEY", "", base64.StdEncoding.EncodeToString(derKey()), 64),
		"RSA":           armor("RSA PRIVATE KEY", "", encoded(1200), 64),
		"encrypted RSA": armor("RSA PRIVATE KEY", "Proc-Type: 4,ENCRYPTED\nDEK-Info: DES-EDE3-CBC,0123456789ABCDEF\n\n", encoded(1200), 64),
		"OpenSSH":       armor("OPENSSH PRIVATE KEY", "", encoded(400), 70),
		"PGP":           armor("PGP PRIVATE KEY BLOCK", "Version: GnuPG v2\nComment: THE END OF IT\n\n", encoded(2000), 64),
		"OpenVPN":       armor("OpenVPN Static key V1", "", hex.EncodeToString(noise(4, 256)), 32),
		"tls-crypt-v2":  armor("OpenVPN tls-crypt-v2 client key", "", encoded(500), 64),
		"RFC 4716":      "---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----\nComment: \"a\"\n" + encoded(51) + "\n---- END SSH2 ENCRYPTED PRIVATE KEY ----\n",
		"cut short":     armor("EC PRIVATE KEY", "", encoded(120), 64)[:90],
		"encoded again": "tls.key: " + base64.StdEncoding.EncodeToString([]byte(armor("EC PRIVATE KEY", "", encoded(120), 64))) + "\n",
		"age":           "# created: today\nAGE-SECRET-KEY-1" + strings.Repeat("QPZRY9X8GF", 6)[:58] + "\n",
		"hybrid age":    "AGE-SECRET-KEY-PQ-1" + strings.Repeat("QPZRY9X8GF", 6)[:58] + "\n",
		"JWK":           `{"kty":"OKP","crv":"Ed25519","d":"` + urlSafe + `"}`,
		"symmetric JWK": "{\"keys\": [{\n  \"k\" : \"" + urlSafe + "\",\n  \"kty\": \"oct\"\n}]}\n",
		"kubeconfig":    "users:\n- user:\n    client-key-data: " + encoded(300) + "\n",
		"DNSSEC":        "Private-key-format: v1.3\nAlgorithm: 13 (ECDSAP256SHA256)\nPrivateKey: " + encoded(32) + "\n",
		"DNSSEC RSA":    "Private-key-format: v1.3\nAlgorithm: 8 (RSASHA256)\nModulus: " + encoded(256) + "\nPrivateExponent: " + encoded(256) + "\n",
		"JSON kube":     `{"user": {"client-key-data": "` + encoded(300) + `"}}`,
	}
}

func eachLine(prefix, suffix string) func(string) string {
	return func(text string) string {
		return prefix + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", suffix+"\n"+prefix) + suffix + "\n"
	}
}

func inJSON(text string) string { return `{"value": ` + string(must(json.Marshal(text))) + "}" }

func TestKeyIsFoundHoweverItIsWrapped(t *testing.T) {
	wrappings := map[string]func(string) string{
		"as it is":          func(key string) string { return key },
		"CRLF":              eachLine("", "\r"),
		"indented":          eachLine("    ", ""),
		"commented with #":  eachLine("# ", ""),
		"commented with //": eachLine("\t//", "\r"),
		"concatenated":      eachLine(`"`, `\n" +`),
		"in JSON":           inJSON,
		"in JSON twice":     func(key string) string { return inJSON(inJSON(key)) },
		"in JSON with CRLF": func(key string) string { return inJSON(eachLine("", "\r")(key)) },
		"escaped slashes":   func(key string) string { return strings.ReplaceAll(inJSON(key), "/", `\/`) },
		"on one line":       func(key string) string { return "KEY='" + strings.ReplaceAll(key, "\n", " ") + "'" },
		"among others":      func(key string) string { return certificate() + key + certificate() },
		"after a mention":   func(key string) string { return "# paste -----BEGIN PRIVATE KEY----- below\n" + key },
		"far in":            func(key string) string { return strings.Repeat("a = b\n", 100_000) + key },
	}
	for name, key := range textKeys() {
		for how, wrap := range wrappings {
			if !Holds("/etc/app/x.conf", 0o644, []byte(wrap(key))) {
				t.Errorf("missed %s, %s", name, how)
			}
		}
	}
}

func TestSecretsThatAnyoneMayRead(t *testing.T) {
	for name, content := range map[string]string{
		"key echoed by a script": eachLine("echo '", "' >>key")(textKeys()["RSA"]),
		"tiny key":               armor("PRIVATE KEY", "", "abc", 64),
		"DER key":                string(derKey()),
		"long DER key":           "\x30\x82\x01\x03\x02\x01\x00" + string(noise(5, 256)),
		"keytab":                 "\x05\x02\x00\x00\x00\x47\x00\x02\x00\x0bEXAMPLE.COM",
		"keytab with a hole":     "\x05\x02\xff\xff\xff\xb9\x00\x00",
		"version 1 keytab":       "\x05\x01\x47\x00\x00\x00\x03\x00",
		"SQLite":                 "SQLite format 3\x00\x10\x00",
		"SQLite log":             "\x37\x7f\x06\x82\x00\x2d\xe2\x18",
		"binary PGP key":         "\x95\x05\x58\x04\x65\x00\x00\x00\x01" + string(noise(6, 64)),
		"new-format PGP key":     "\xc5\x58\x04\x65\x00\x00\x00\x16" + string(noise(6, 88)),
		"gpg-agent key":          "Created: 20240101T000000\nKey: (private-key (ecc (curve Ed25519)",
		"PuTTY key":              "PuTTY-User-Key-File-3: ssh-ed25519\n",
	} {
		if !Holds("/etc/app/x.conf", 0o644, []byte(content)) {
			t.Errorf("missed: %s", name)
		}
	}
}

func TestTalkOfKeysAndPublicKeysAreNoSecret(t *testing.T) {
	const header, footer = "-----BEGIN RSA PRIVATE KEY-----", "-----END RSA PRIVATE KEY-----"
	for _, content := range []string{
		header,
		"# The file must start with " + header + "\nkey_file = /etc/app/key.pem\n",
		"# " + header + "\nSSLCertificateKeyFile /etc/ssl/private/a.pem\n",
		"# " + header + "\n/etc/ssl/private/some/rather/long/path/name\n",
		"# between " + header + " and " + footer + "\ntoken = " + encoded(48),
		"# like " + header + "\nfingerprint = " + encoded(48),
		"# " + header + "\n# ...\n# " + footer + "\n" + certificate(),
		"# " + header + "\n" + certificate(),
		"# " + header + "\n# MIIEow...\n# " + footer,
		"# " + header + "\n# " + strings.Repeat("X", 64) + "\n# " + footer,
		"key: |\n  " + header + "\n  <your key here>\n  " + footer,
		"grep -q -- '" + header + "' \"$1\"\n",
		"BEGIN { print \"PRIVATE KEY----\" }\n" + encoded(48),
		certificate(),
		"ca.crt: " + base64.StdEncoding.EncodeToString([]byte(certificate())),
		armor("PUBLIC KEY", "", encoded(300), 64),
		armor("PGP PUBLIC KEY BLOCK", "\n", encoded(300), 64),
		"ssh-ed25519 " + encoded(51) + " ann\n",
		"# identities start with AGE-SECRET-KEY-1\n# AGE-SECRET-KEY-1" + strings.Repeat("X", 58),
		`{"kty":"EC","kid":"` + encoded(24) + `","x":"` + encoded(33) + `"}`,
		`{"kty":"EC","d":"<private part>","required":["d","k"]}`,
		`{"d":"` + encoded(33) + `"}`,
		"client-key-data: REDACTED\nclient-key-data: DATA+OMITTED\nclient-key: /etc/k\n",
		"client-key-data: \"\"\nclient-certificate-data: " + encoded(300),
		"client-key-data:\nserverCertificateAuthority: a\n",
		"# SQLite format 3 is required\n",
		"\x99\x01\x0d\x04\x65\x00\x00\x00\x01" + string(noise(6, 300)), // a binary PGP public key
		"\x30\x82\x01\x04\x30\x82\x01\x00" + string(noise(5, 256)),     // a DER certificate
	} {
		if Holds("/etc/app/x.conf", 0o644, []byte(content)) {
			t.Errorf("%.120q is taken for a secret", content)
		}
	}
}

func TestFilesThatOthersCannotRead(t *testing.T) {
	const regularFile = 0o100000
	for _, c := range []struct {
		path    string
		mode    uint32
		content string
		want    bool
	}{
		{"/etc/a.key", 0o600, "word\n", true},
		{"/etc/a.key", regularFile | 0o640, "word\n", true},
		{"/etc/a.key", 0o644, "word\n", false},
		{"/etc/a.key", 0o600, "", false},
		{"/etc/a.key/b.keys", 0o600, "word\n", false},
		{"/etc/a", 0o600, "a\x00b", true},
		{"/etc/a", 0o604, "a\x00b", false},
		{"/etc/shadow", 0o640, "root:*:19000:0:99999:7:::\n", false},
		{"/etc/a", 0o600, "пароль=\x1b[1m\x01", false},
		{"/etc/a", 0o600, "# caf\xe9 au lait\r\n\tname = \x1b[1m", false},
		{"/etc/a", 0o600, "# \xd0\xc1\xd2\xcf\xcc\xd8\n", false},
	} {
		if got := Holds(c.path, c.mode, []byte(c.content)); got != c.want {
			t.Errorf("Holds(%q, %#o, %q) = %v", c.path, c.mode, c.content, got)
		}
	}
}

func TestRandomKeysAreBinaryWithoutANUL(t *testing.T) {
	for seed := range 256 {
		if key := bytes.ReplaceAll(noise(byte(seed), 32), []byte{0}, []byte("a")); !Holds("/etc/a", 0o400, key) {
			t.Errorf("missed %q", key)
		}
	}
}

// A search that started afresh at each marker would not get through these.
func TestRepeatedMarkersStayLinear(t *testing.T) {
	const size = 4 << 20
	for _, marker := range []string{
		"-", "BEGIN ", "# -----BEGIN PRIVATE KEY----- ", "END ", "LS0tLS1CRUdJ", "AGE-SECRET-KEY-1",
		"client-key-data: ", `"kty""d`, `"d"\ `, "x", `\/`,
	} {
		content := "# -----BEGIN PRIVATE KEY----- a " + strings.Repeat(marker, size/len(marker)) + " -----END "
		isMaterial := marker == "LS0tLS1CRUdJ"
		if Holds("/etc/a", 0o644, []byte(content)) != isMaterial {
			t.Errorf("wrong verdict on a run of %q", marker)
		}
	}
}

func TestHoldsAllocatesNothing(t *testing.T) {
	for name, key := range textKeys() {
		content := []byte(certificate() + key)
		if n := testing.AllocsPerRun(10, func() { Holds("/etc/a", 0o600, content) }); n != 0 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}

func FuzzNothingAroundAKeyHidesIt(f *testing.F) {
	for _, key := range textKeys() {
		f.Add(key[:len(key)/2], key[len(key)/2:])
	}
	f.Add("\x30\x82", "\xc5\xff\x05\x02")
	key := textKeys()["PKCS 8"]
	f.Fuzz(func(t *testing.T, before, after string) {
		if Holds("/etc/a", 0o644, []byte(before+after)) && !Holds("/etc/a", 0o600, []byte(before+after)) {
			t.Error("a stricter mode made it public")
		}
		if !Holds("/etc/a", 0o644, []byte(before+key+after)) {
			t.Error("the key was missed")
		}
	})
}

func BenchmarkHolds(b *testing.B) {
	var settings strings.Builder
	for i := range 500 {
		fmt.Fprintf(&settings, "# Allow the \"backup\" user to check links -- see LOGIN(1).\nkeep-alive-%d = \"default\"\n", i)
	}
	for name, text := range map[string]string{"settings": settings.String(), "certificates": strings.Repeat(certificate(), 40)} {
		b.Run(name, func(b *testing.B) {
			content := []byte(text)
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				Holds("/etc/a", 0o644, content)
			}
		})
	}
}
