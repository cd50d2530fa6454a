package record

import (
	"time"

	"smartconfig/recorder/internal/journal"
	"smartconfig/recorder/internal/ration"
	"smartconfig/recorder/internal/settle"
	"smartconfig/recorder/internal/watch"
	"smartconfig/shared/scan"
)

// Config holds every duration and limit of the recorder.
type Config struct {
	Settle  settle.Config
	Watch   watch.Config
	Scan    scan.Limits
	Journal journal.Config

	// SystemRation limits each system path, and UserRation each in a user's ~/.ssh and each crontab.
	SystemRation, UserRation ration.Limit

	// SetGap is the pause between one login user's changes that starts a new change set.
	SetGap time.Duration
	// Pace is the least time between two passes, so that a burst is committed in batches.
	Pace time.Duration

	// RescanEvery is the time between rescans, and UnwatchedRescanEvery the same
	// while some directory has no watch.
	RescanEvery, UnwatchedRescanEvery time.Duration
	// RescanSpacing is the least time between two rescans.
	RescanSpacing time.Duration

	// New content waits while fewer than FloorBytes are free, or FloorPercent of the disk if that is less.
	FloorBytes, FloorPercent int64
	// Retry is the time between tries while the store fails or space is low.
	Retry time.Duration

	// LeasePatience is how long to wait for another writer before saying so.
	LeasePatience time.Duration
	// Linger is how long the store stays open in case more changes follow.
	// Meanwhile the recorder looks every LingerPoll for a writer that wants it.
	Linger, LingerPoll time.Duration
	// IdleAfter is how long without work counts as idle.
	IdleAfter time.Duration
}

// DefaultConfig returns the values that the recorder ships with.
func DefaultConfig() Config {
	// Smaller batches than a command's keep the heap small, and with it what the runtime never gives back.
	limits := scan.DefaultLimits
	limits.BatchPaths, limits.BatchBytes = 1024, 2<<20
	return Config{
		Settle: settle.Config{
			Quick: 50 * time.Millisecond, Slow: 500 * time.Millisecond, Longest: 5 * time.Second,
			UserSpacing: time.Second, Backlog: 10_000,
		},
		Watch:   watch.Config{Rest: 25 * time.Millisecond, RestFactor: 30, ReadSize: 64 << 10, AuthorPatience: time.Second},
		Scan:    limits,
		Journal: journal.Config{Burst: 200, Interval: 100 * time.Millisecond, Buffer: 1 << 20, Patience: time.Second},

		// A burst has room for a long day of editing. What a day earns bounds a program that never stops.
		SystemRation: ration.Limit{Burst: 300, Interval: 5 * time.Minute, BurstBytes: 128 << 20, DailyBytes: 32 << 20},
		UserRation:   ration.Limit{Burst: 300, Interval: 5 * time.Minute, BurstBytes: 8 << 20, DailyBytes: 1 << 20},

		SetGap: 2 * time.Second,
		Pace:   25 * time.Millisecond,

		RescanEvery: time.Hour, UnwatchedRescanEvery: time.Minute,
		RescanSpacing: 10 * time.Second,

		FloorBytes: 256 << 20, FloorPercent: 5,
		Retry: 30 * time.Second,

		LeasePatience: 10 * time.Second,
		Linger:        200 * time.Millisecond, LingerPoll: 2 * time.Millisecond,
		IdleAfter: time.Second,
	}
}
