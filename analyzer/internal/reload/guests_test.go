package reload

import (
	"reflect"
	"testing"

	"smartconfig/shared/systest"
)

func TestAbortKeepsWhatOtherProgramsDidToTheFilter(t *testing.T) {
	systest.NeedTools(t, "nft", "iptables")
	const (
		docker = `iptables -N DOCKER; iptables -N DOCKER-USER; iptables -A FORWARD -j DOCKER-USER
			iptables -A FORWARD -o docker0 -j DOCKER; iptables -A FORWARD -i docker0 ! -o docker0 -j ACCEPT
			iptables -A DOCKER -d 172.17.0.2 -j ACCEPT; iptables -A DOCKER ! -i docker0 -j DROP
			`
		own     = "iptables -A INPUT -p tcp --dport 22 -j ACCEPT\n"
		started = `iptables -I DOCKER -d 172.17.0.3 -j ACCEPT; iptables -A FORWARD -i br-0123456789ab -j ACCEPT
			iptables -t nat -A POSTROUTING -s 172.18.0.0/16 ! -o br-0123456789ab -j MASQUERADE
			`
		stopped = "iptables -D DOCKER -d 172.17.0.2 -j ACCEPT\n"
		banned  = "iptables -N f2b-sshd; iptables -I INPUT -j f2b-sshd; nft add table inet f2b-table\n"
		lockout = "iptables -I INPUT -j DROP; iptables -A DOCKER-USER -j DROP; nft add table inet tried\n"
		timed   = "nft 'table inet own { set seen { type ipv4_addr; flags timeout; }; }'\n"
		caught  = "nft 'add element inet own seen { 10.0.0.1, 10.0.0.2, 10.0.0.3 }'"
		stale   = "-A DOCKER -d 172.17.0.9/32 -j ACCEPT"
	)
	for name, c := range map[string]struct {
		before, during, want string
		saved                savedRules
	}{
		"rules were added":     {before: own + docker, during: lockout + started + banned, want: own + docker + started + banned},
		"nothing else changed": {before: own + docker, during: started + banned, want: own + docker + started + banned},
		"a set filled itself":  {before: timed, during: caught, want: timed + caught},
		"a rule was removed":   {before: own + docker, during: stopped + lockout, want: own + docker + stopped},
		"it first started":     {before: own, during: docker + lockout, want: own + docker},
		"the trial flushed it": {before: own + docker + banned, during: "nft flush ruleset", want: own + docker + banned},
		"its chains are empty": {before: own + docker, during: "iptables -F", want: own + docker},
		"an old copy was loaded": {
			before: own + docker, during: started + stopped + "iptables " + stale, want: own + docker + started,
			saved: savedRules{":DOCKER - [0:0]": true, stale: true},
		},
	} {
		t.Run(name, func(t *testing.T) {
			isolateNetwork(t)
			shell(t, c.want, "")
			want := readFilter(ask)

			isolateNetwork(t)
			shell(t, c.before, "")
			before := State{Filter: readFilter(ask)}
			shell(t, c.during, "")
			now := State{Filter: readFilter(ask), saved: c.saved}
			steps, _ := newPlanner(noted(before), now, Reverted{}).starts()
			if c.during == c.want[len(c.before):] && len(steps) > 0 {
				t.Errorf("the filter is loaded for nothing: %v", steps)
			}
			for _, s := range steps {
				shell(t, s.command, s.input)
			}
			got := readFilter(ask)
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v\nwant %+v", got, want)
			}
		})
	}
}
