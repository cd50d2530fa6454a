package backend

import (
	"errors"
	"fmt"
	"strings"

	"smartconfig/analyzer/internal/keys"
)

// Credentials open a bucket. The zero value is none.
type Credentials struct{ id, secret, token string }

// The names of the credentials, in the environment and in a file.
const (
	idName     = "AWS_ACCESS_KEY_ID"
	secretName = "AWS_SECRET_ACCESS_KEY"
	tokenName  = "AWS_SESSION_TOKEN"
)

// LookUpCredentials takes them from variables, such as those of os.Getenv.
func LookUpCredentials(variable func(name string) string) (Credentials, error) {
	c := Credentials{strings.TrimSpace(variable(idName)), strings.TrimSpace(variable(secretName)), strings.TrimSpace(variable(tokenName))}
	switch {
	case c.id == "" && c.secret == "":
		return Credentials{}, nil
	case c.id == "" || c.secret == "":
		return Credentials{}, errors.New("only one of " + idName + " and " + secretName + " is set")
	case strings.ContainsFunc(c.id+c.secret+c.token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return Credentials{}, errors.New("a credential has a space or a stray character in it")
	}
	return c, nil
}

// ParseCredentials reads NAME=VALUE lines, as in an environment file or in
// ~/.aws/credentials. Of several profiles it takes the default one. The client
// library's reader is not used, as it runs commands that the file names.
func ParseCredentials(file []byte) (Credentials, error) {
	profiles, profile := map[string]map[string]string{}, "default"
	for _, line := range keys.Lines(file) {
		text, _, _ := strings.Cut(strings.ReplaceAll(line.Text, "\t", " "), " #")
		name, value, assigns := strings.Cut(text, "=")
		name = strings.TrimSpace(strings.TrimPrefix(strings.ToUpper(name), "EXPORT "))
		value = strings.Trim(strings.TrimSpace(value), `"'`)
		switch earlier, repeated := profiles[profile][name]; {
		case text[0] == ';':
		case text[0] == '[':
			profile = strings.ToLower(strings.Trim(text, "[] "))
		case !assigns:
			return Credentials{}, fmt.Errorf("line %d is not NAME=VALUE", line.Number)
		case repeated && earlier != value:
			return Credentials{}, fmt.Errorf("line %d gives another value to a name that has one", line.Number)
		case profiles[profile] == nil:
			profiles[profile] = map[string]string{name: value}
		default:
			profiles[profile][name] = value
		}
	}
	chosen := profiles["default"]
	if len(profiles) > 1 && chosen == nil {
		return Credentials{}, errors.New("it has several profiles, and none is [default]")
	} else if len(profiles) == 1 {
		for _, chosen = range profiles {
			break
		}
	}
	c, err := LookUpCredentials(func(name string) string { return chosen[name] })
	if err == nil && c.id == "" {
		err = errors.New("it sets neither " + idName + " nor " + secretName)
	}
	return c, err
}
