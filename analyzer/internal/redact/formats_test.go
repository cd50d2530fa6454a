package redact

import "testing"

const (
	digitless = "yAnzTFlXXJtetjizlMNqhdrYUIgJBgBfBmkQwErTyUi="
	sshKey    = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOq7 bob@host"
)

func TestFilesNamedForSecrets(t *testing.T) { checkSamples(t, secretFileSamples()) }

func TestServiceFormats(t *testing.T) { checkSamples(t, serviceSamples()) }

func secretFileSamples() map[string][]string {
	return map[string][]string{
		"/etc/rsyncd.secrets":                   {"bob:«abc»\nuser:«two words»", "#bob:«old»", "# one account a line", "####", "# Examples\n# --------", "backupuser «abc»"},
		"/etc/rsyncd.secrets.bak":               {"bob:«abc»"},
		"/etc/davfs2/secrets":                   {"https://dav.example.org/a «bob abc»", `/mnt/dav «bob "a b"»`},
		"/etc/ipsec.secrets":                    {`«: PSK "abc"»`, `bob : «EAP "abc"»`, "include /var/lib/strongswan/ipsec.secrets.inc"},
		"/etc/chrony/chrony.keys":               {"1 «SHA1 HEX:1dc764e0791b11fa67ef»", "2 «abc»"},
		"/etc/ntp.keys":                         {"1 «M abc»"},
		"/etc/ha.d/authkeys":                    {"1 «sha1 abc»"},
		"/etc/openvpn/auth.txt":                 {"«bob»\n«a=b c»"},
		"/etc/zabbix/agent.psk":                 {"«1f87b595725ac58dd977beef14b97461»"},
		"/etc/rancher/k3s/token":                {"«K10abc::server:def»"},
		"/etc/app/password-db":                  {"«abc»", "«abc=def»", "password=«abc»"},
		"/etc/app/passwd":                       {"«abc»"},
		"/etc/app/tokens.csv":                   {`«abc,bob,1,"a b"»`},
		"/etc/app/secrets.yaml":                 {"wifi: «abc»", "password: |\n  «a b»\ndb:\n  dsn: «abc»"},
		"/etc/samba/credentials":                {"username=bob\npassword=«abc»\ndomain=WORK", "username=«bob%abc»"},
		"/root/.aws/credentials":                {"[default]\naws_access_key_id = AKIA1\naws_secret_access_key = «abc»"},
		"/etc/wireguard/wg0.key":                {"«" + base64 + "»"},
		"/etc/luks/disk.key":                    {"«# \xff\xfe a»"},
		"/etc/netrc":                            {"machine a password «abc login bob»", "password\n«abc»", "machine a\nlogin bob"},
		"/etc/apt/auth.conf.d/a":                {"machine a login bob password «abc»"},
		"/etc/wireguard/publickey":              {base64},
		"/etc/ssh/bob.keys":                     {sshKey},
		"/etc/ssh/authorized_keys":              {sshKey},
		"/etc/bind/bind.keys":                   {"trust-anchors {\n. initial-key 257 3 8 \"AwEAAaz\";\n};"},
		"/etc/pam.d/password-auth":              {"auth required pam_env.so"},
		"/etc/sites-enabled/.htpasswd":          {"bob:«abc»"},
		"/etc/pam.d/passwd":                     {"@include common-password"},
		"/etc/credstore/db":                     {"«abc»"},
		"/etc/default/passwd":                   {"CRYPT=sha512"},
		"/etc/dovecot/auth-passwdfile.conf.ext": {"passdb {\n  driver = passwd-file\n}"},
		"/etc/ssh/password.conf":                {"PasswordAuthentication no"},
	}
}

func serviceSamples() map[string][]string {
	return map[string][]string{
		"/etc/netplan/wg.yaml": {
			"  key: «" + base64 + "»", "  key: «" + digitless + "»", "  key: 1234", "  private: /etc/wg/key",
			"keys:\n  public: " + base64 + "\n  shared: «" + base64 + "»", "keys: {private: «" + base64 + ",» shared: «" + base64 + "}»",
		},
		"/etc/nut/upsmon.conf":     {"MONITOR ups@h 1 bob «abc» master", `CERTIDENT "my host" "«abc»"`, "MINSUPPLIES 1"},
		"/etc/ssmtp/ssmtp.conf":    {"AuthUser=bob\nAuthPass=«abc»"},
		"/etc/msmtprc":             {"auth on\npassword «abc»", `passwordeval "gpg -d x"`},
		"/etc/dovecot/users":       {"bob:«{PLAIN}a!»:1000:1000::/home/bob", "bob:«abc»"},
		"/etc/dovecot/sql.conf":    {"connect = host=db user=bob password=«abc»", "dnpass = «abc»", "x = «{PLAIN}a!»"},
		"/etc/raddb/clients.conf":  {"client a {\n\tsecret = «testing123»\n}"},
		"/etc/pam_radius.conf":     {"10.0.0.1:1812 «abc 3»"},
		"/etc/bind/rndc.key":       {"key \"rndc\" {\n\talgorithm hmac-sha256;\n\tsecret \"«" + base64 + "»\";\n};"},
		"/etc/dhcp/dhcpd.conf":     {"  secret «" + base64 + "»;", "key k { algorithm hmac-md5; secret «" + base64 + ";» };"},
		"/etc/keepalived.conf":     {"auth_type PASS\nauth_pass «1111»"},
		"/etc/haproxy/haproxy.cfg": {"user bob insecure-password «abc» groups a", "stats auth admin:«abc»"},
		"/etc/frr/frr.conf": {
			"enable password «zebra»", " ip ospf message-digest-key 1 md5 «abc»", " ip ospf authentication-key «abc»", "  key-string «abc»",
			" ip rip authentication string «abc»", " isis password «md5 abc»", " ip ospf authentication message-digest", "ip forwarding",
		},
		"/etc/snmp/snmpd.conf":        {"createUser bob SHA «abc AES def»", "trapsess -v 3 -u bob -A «abc -X def host»"},
		"/etc/iscsi/iscsid.conf":      {"node.session.auth.password = «abc»", "node.session.auth.password_in = «abc»", "node.session.auth.authmethod = CHAP"},
		"/etc/sssd/sssd.conf":         {"ldap_default_authtok_type = password\nldap_default_authtok = «abc»"},
		"/etc/fstab":                  {"//nas/a /a cifs user=bob%«abc»,uid=1 0 0", "//nas/a /a cifs pass=«1234» 0 0", "mon:/ /c ceph name=a,secret=«AQBx==» 0 0"},
		"/etc/ceph/admin.keyring":     {"\tkey = «" + base64 + "»"},
		"/etc/pgbouncer/userlist.txt": {`"bob" «"abc"»`},
		"/etc/mysql/debian.cnf":       {"user     = debian-sys-maint\npassword = «abc»"},
		"/root/.docker/config.json":   {`{"auths":{"r":{"auth":"«Ym9iOng=»"}}}`, `"auth": "required"`},
		"/etc/npmrc":                  {"_auth=«Ym9iOng=»", "//r.example.org/:_auth=«Ym9iOng=»", "always-auth=true"},
		"/etc/yum.conf":               {"proxy=http://bob:«abc»@proxy:3128", "proxy_password=«abc»"},
		"/etc/squid/squid.conf":       {"cache_peer p parent 3128 0 login=bob:«abc» default", "cache_peer p parent 3128 0 login=PASS"},
		"/etc/ddclient.conf":          {"login=bob, password='«abc»'"},
		"/etc/hostapd/hostapd.conf":   {"wpa_passphrase=«a b»", "sae_password=«abc»", "auth_server_shared_secret=«abc»"},
		"/etc/hostapd.eap_user":       {`"bob" MSCHAPV2 «"abc" [2]»`},
		"/etc/cloud/cloud.cfg":        {"chpasswd:\n  expire: false\n  list: |\n    root:«abc»\n    bob:RANDOM\nx:\n  - a:b", "plain_text_passwd: «abc»"},
		"/etc/rancher/k3s/a.yaml":     {"token: «abc»", `datastore-endpoint: "mysql://bob:«abc»@tcp(db:3306)/k3s"`},
		"/etc/consul.d/consul.hcl":    {`encrypt = "«` + base64 + `»"`, "encrypt = true"},
		"/etc/ssl/openssl.cnf":        {"challengePassword_min\t\t= 4", "challengePassword = «abc»"},
	}
}

func TestSecretsUnderInnocentNames(t *testing.T) {
	checkSamples(t, map[string][]string{
		"/etc/patroni/config.yml": {
			"restapi:\n  auth: «bob:abc»\n  listen: db:8008", "auth: '«bob:a b»'", "http_auth = «bob@example.org:abc»",
			"auth: md5", "auth: sso:8080", "auth: https://sso/", "auth = unix:/run/auth", "auth: bob:${PASSWORD}", "auth:x:100:",
		},
		"/etc/kafka/jaas.conf": {
			"KafkaServer {\n  a.PlainLoginModule required\n  username=\"bob\"\n  user_bob=\"«abc»\"\n  user_a@b.org = \"«d e»\";\n};\nuser_limit=\"5\"",
			`sasl.jaas.config=a.PlainLoginModule required user_bob="«abc»" user_eve="«def»";`, `user_name="bob"`,
		},
		"/etc/haproxy/haproxy.cfg": {
			`tcp-check send AUTH\ «abc\r\n»`, `tcp-check send "AUTH «bob abc\r\n"»`, `tcp-check send PASS\ «abc\r\n»`,
			`tcp-check send PING\r\n`, `tcp-check send info\ replication\r\n`, `tcp-check send "AUTH ${PASSWORD}\r\n"`, "tcp-check send AUTH",
		},
		"/etc/consul.d/acl.hcl": {
			"acl {\n  tokens {\n    agent = \"«abc»\"\n    default = \"«def»\"\n  }\n  default = \"deny\"\n}",
			`tokens { agent = "«abc»" }` + "\n" + `dns = "on-site"`, `{"tokens": {"agent": "«abc»", "dns": "«def»"}, "default": "deny"}`,
			"tokens = {\n  ttl = \"1h\"\n  ci = \"«" + base64 + "»\"\n}",
		},
	})
}
