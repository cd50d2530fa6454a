package restore_test

import (
	"fmt"
	"testing"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/systest"
)

// issue defines shell functions: "pair KEY CERT" makes a key and a certificate that
// it signs itself, and "signed KEY CERT CHAIN" one that a new authority signs.
const issue = `request() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 "$@" 2>/dev/null; }
pair() { request -subj /CN=site -keyout "$1" -out "$2"; }
signed() {
	request -subj /CN=authority -keyout authority.key -out "$3"
	request -subj /CN=site -CA "$3" -CAkey authority.key -addext basicConstraints=CA:FALSE -keyout "$1" -out "$2"
}
mkdir -p etc/web etc/ssl/private
`

func TestPublicHalfStaysWithTheKeyThatIsPresent(t *testing.T) {
	systest.NeedTools(t, "openssl", "ssh-keygen")
	const hostKey = `rm -f etc/web/host*; ssh-keygen -q -t ed25519 -N %s -f etc/ssl/private/k <<END
y
END
mv etc/ssl/private/k.pub etc/web/host.pub; [ -e ca ] || ssh-keygen -q -t ed25519 -N '' -f ca
ssh-keygen -q -s ca -h -I host etc/web/host.pub`
	for name, c := range map[string]struct {
		make, between string
		left          []string
	}{
		"beside its key": {make: "pair etc/web/site.key etc/web/site.crt", left: []string{"site.crt", "site.key"}},
		"key elsewhere":  {make: "pair etc/ssl/private/a.pem etc/web/b.pem", left: []string{"b.pem"}},
		"key outside the scope": {
			make: `mkdir -p srv; pair srv/a.pem etc/web/b.pem; echo 'ssl_certificate_key "/srv/a.pem";' >etc/site.conf`,
			left: []string{"b.pem"},
		},
		"key behind a link": {
			make: "mkdir -p srv; pair srv/a.pem etc/web/b.pem; ln -sf ../../srv/a.pem etc/ssl/a.pem",
			left: []string{"b.pem"},
		},
		"old key kept": {
			make: "pair etc/ssl/private/a.pem etc/web/b.pem", between: "cp -p etc/ssl/private/a.pem etc/ssl/private/2026.pem",
			left: []string{"b.pem"},
		},
		"DER": {
			make: "pair k c; openssl pkey -in k -outform DER -out etc/ssl/private/k.der; openssl x509 -in c -outform DER -out etc/web/c.der",
			left: []string{"c.der"},
		},
		"chain": {
			make: "signed etc/ssl/private/k etc/web/cert.pem etc/web/chain.pem; cat etc/web/cert.pem etc/web/chain.pem >etc/web/full.pem",
			left: []string{"cert.pem", "chain.pem", "full.pem"},
		},
		"key under a passphrase": {
			make: "pair k etc/web/site.crt; openssl pkey -in k -aes128 -passout pass:secret -out etc/web/site.key",
			left: []string{"site.crt", "site.key"},
		},
		"SSH":                    {make: fmt.Sprintf(hostKey, "''"), left: []string{"host-cert.pub", "host.pub"}},
		"SSH under a passphrase": {make: fmt.Sprintf(hostKey, "secret -a 1"), left: []string{"host-cert.pub", "host.pub"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, issue+c.make+"; echo old >etc/web/conf")
			point := f.point()
			f.sh(issue + c.between + "\n" + c.make)
			want := f.picture()
			f.change("echo new >etc/web/conf")
			for i := range c.left {
				c.left[i] = "/etc/web/" + c.left[i]
			}
			f.restore(restore.At(point, []string{"/etc/web"}), plainly, c.left...)
			f.expect(want)
		})
	}
}

func TestCertificateGoesBackWhereThatBreaksNoPair(t *testing.T) {
	systest.NeedTools(t, "openssl")
	const first = "pair etc/ssl/private/one.key etc/web/site.crt"
	for name, c := range map[string]struct{ renew, path string }{
		"named":                 {first, "/etc/web/site.crt"},
		"renewed with its key":  {"openssl req -x509 -key etc/ssl/private/one.key -subj /CN=site -out etc/web/site.crt", "/etc/web"},
		"both keys are present": {"pair etc/ssl/private/two.key etc/web/site.crt", "/etc/web"},
		"only a user names the key": {
			`echo u:x:1000:1000::/home/u:/bin/sh >etc/passwd; mkdir -p srv home/u/.ssh; pair srv/a.key etc/web/site.crt
			rm etc/ssl/private/one.key; echo '# key /srv/a.key' >home/u/.ssh/authorized_keys`,
			"/etc/web",
		},
		"matches no key now": {"pair lost.key etc/web/site.crt", "/etc/web"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, issue+first)
			point, sum := f.point(), f.sumOf("/etc/web")
			f.change(issue + c.renew)
			f.restore(restore.At(point, []string{c.path}), plainly)
			if f.sumOf("/etc/web") != sum {
				t.Error("the certificate is not the first one")
			}
		})
	}
}
