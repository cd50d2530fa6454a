package record_test

import (
	"strconv"
	"testing"

	"smartconfig/recorder/internal/record"
	"smartconfig/shared/health"
)

func TestEachOfAHundredSavesInOneSittingGetsItsEntry(t *testing.T) {
	const crontab = "/var/spool/cron/crontabs/u"
	s := newSite(t, login+"echo >etc/hosts; mkdir -p var/spool/cron/crontabs; echo >."+crontab)
	start(s, noRescans, func(c *record.Config) { c.UserRation, c.Pace = record.DefaultConfig().UserRation, 0 })
	paths := []string{"/etc/hosts", authorizedKeys, crontab}
	for i := range 100 {
		for _, path := range paths {
			s.Save(path, strconv.Itoa(i))
		}
		for _, path := range paths {
			if e := s.AwaitContent(path, strconv.Itoa(i)); e.Note != "" {
				t.Fatalf("save %d of %s is noted %q", i, path, e.Note)
			}
		}
	}
	if s.Health().Has(health.RateLimited) {
		t.Error("a path is rate-limited")
	}
}

func TestFilesThatAUserMakesShareOneAllowanceAndLoseNothing(t *testing.T) {
	const dir = "/home/u/.ssh/authorized_keys.d"
	s := newSite(t, login+"mkdir ."+dir)
	p := start(s, noRescans, func(c *record.Config) { c.UserRation.Burst, c.UserRation.Interval = 1, never })
	s.Shell("cd ." + dir + "; for i in $(seq 100); do echo key >$i; done")
	s.AwaitCondition(health.RateLimited, true)
	s.Save(authorizedKeys, "not held up")
	s.AwaitContent(authorizedKeys, "not held up")
	if entries := len(s.News()); entries > 2*64+1 {
		t.Errorf("%d entries", entries)
	}
	p.Stop()
	for i := range 100 {
		s.AwaitContent(dir+"/"+strconv.Itoa(i+1), "key\n")
	}
}
