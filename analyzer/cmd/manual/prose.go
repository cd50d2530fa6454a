package main

import "smartconfig/shared/machine"

// conventions is what holds for every command.
func conventions(sc program) []block {
	return []block{
		heading("Global options"),
		optionTerms(sc.options),

		heading("Arguments"),
		terms{
			{"`ID`", "An entry's number, such as `1432`. An entry is one state of one path."},
			{"`SET`", "A change set: `s` and the number of its first entry, such as `s1400`."},
			{"`POINT`", "A moment in history: just after an `ID` or a `SET`, a tag, `boot` (this boot's start), `good` (the start of the last boot that worked), or a time."},
			{"`PATH`", "A path as on the recorded machine. Relative paths work, and under `--root /mnt` so does `/mnt/etc/fstab`. A directory stands for everything below it, deleted paths included."},
		},
		paragraph("A time is `2027-01-01 14:30`, RFC 3339, `14:30`, `yesterday`, `2h` or `3 days ago`. Times are local, and `--until` a date includes that day. An ambiguous one, such as `03/04/2027`, is refused."),

		heading("Exit codes"),
		terms{
			{"`0`", "Done."},
			{"`1`", "Failed or refused. The cause is one line on stderr, followed by at most one hint."},
			{"`2`", "A mistake in the command line."},
			{"`3`", "It ran, and found problems or left part undone."},
		},
		paragraph("`sc run` passes on the exit code of its command."),

		heading("JSON"),
		paragraph("With `--json` a command prints one object a line. An entry has these fields, less those that are unknown or do not apply."),
		sc.entryFields,

		heading("Environment"),
		terms{
			{"`SC_HOME`", "The store, unless `--home` is given."},
			{"`PAGER`", "Pages long output on a terminal. The default is `less`, if it is installed."},
			{"`NO_COLOR`", "Turns colour off, unless `--color always` is given."},
		},

		heading("Files"),
		files,
	}
}

var files = terms{
	{code(machine.DefaultHome), "The store. Only root can read it."},
	{"`/etc/smartconfig/scope`", "Rules that change what is recorded."},
	{"`/etc/smartconfig/config.toml`", "Settings for the units: `max_size` and `keep` under `[prune]`."},
}

var entryFieldMeanings = map[string]string{
	"id":            "The entry's number. Ids give the order of history, and are never reused.",
	"time":          "When it was recorded: RFC 3339, in UTC.",
	"path":          "The path on the recorded machine.",
	"path_base64":   "The path's exact bytes, if they are not UTF-8.",
	"kind":          "`file`, `link`, `dir`, `fingerprint` or `deleted`.",
	"target":        "A link's target.",
	"target_base64": "The target's exact bytes, if they are not UTF-8.",
	"what":          "`first seen`, `did not exist`, `created`, `changed`, `deleted`, or a change of metadata such as `mode 0644->0600`.",
	"note":          "Why it may not be the whole story: `while not watching`, `found by rescan`, `still changing` or `rate-limited`.",
	"origin":        "`auto` from the recorder, `manual` from `sc`, `pre-restore` for what a restore replaced, and `restore` for what it put there.",
	"mode":          "The permissions, as four octal digits.",
	"uid":           "The owner's number.",
	"gid":           "The group's number.",
	"size":          "A file's length in bytes.",
	"flags":         "`immutable`, `append-only`, or both with a comma between.",
	"withheld":      "Why a fingerprint's content is not stored: `secret`, `oversized` or `unreadable`.",
	"dropped":       "Why the content is no longer kept: `pruned`, `purged` or `lost`.",
	"tier":          "What the path bears on: 1 boot, 2 access, 3 network, 4 the rest.",
	"set":           "The change set, such as `s1400`.",
	"by":            "Who made the change: an object with `user`, `program`, `terminal`, and `package` for the command of a package run.",
	"message":       "The reason that was given.",
	"from":          "The entry that a restore went back to.",
	"diff":          "The change as a unified diff, where the command would print one.",
	"diff_base64":   "The diff's exact bytes, if they are not UTF-8.",
}

var recorderPage = manPage{"scd-recorder", "record every change to a machine's configuration", []block{
	heading("Synopsis"),
	example("scd-recorder [--root DIR] [--home DIR] [--version]"),

	heading("Description"),
	paragraph("Records each change to /etc, the boot loader's files and users' authorized_keys as it happens, for `sc`(8) to show and put back. It runs in the foreground and logs to stderr, normally as `scd-recorder.service`. When its first scan is durable it logs a line with `baseline:` and the counts."),
	paragraph("It never writes to what it watches, runs a program, opens a network socket or logs a file's content."),

	heading("Options"),
	terms{
		{"`--root DIR`", "The machine's files are under DIR. This needs no privileges."},
		{"`--home DIR`", "The store, if not `$SC_HOME` or " + code(machine.DefaultHome) + " under the root."},
		{"`--version`", "Print the version and the store format."},
	},

	heading("Signals"),
	terms{
		{"`SIGHUP`", "Read everything in scope again."},
		{"`SIGTERM`, `SIGINT`", "Record what is pending, then exit 0."},
	},

	heading("Files"),
	files,

	heading("See also"),
	paragraph("`sc`(8)"),
}}
