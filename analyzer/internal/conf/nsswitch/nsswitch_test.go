package nsswitch

import (
	"slices"
	"testing"
)

func TestActionsAndCommentsAreToldFromSources(t *testing.T) {
	for line, bad := range map[string]bool{
		"hosts: files dns # ldap":               false,
		"hosts:files [ !Unavail = Return ] dns": false,
		"hosts: files [NOTFOUND=retrun] dns":    true,
		"hosts: files dns [NOTFOUND=return":     true,
	} {
		order := Parse(line)[0]
		if order.Database != "hosts" || !slices.Equal(Intended(order.Sources), []string{"files", "dns"}) || order.BadAction != bad {
			t.Errorf("%s: got %+v", line, order)
		}
	}
}
