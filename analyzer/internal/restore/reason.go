package restore

// Reason says why a path is not as it was asked to be. Its value is a code, which
// is stored and so must never change. Its words, which are what is printed, may.
type Reason string

// reasonWords is filled while packages are initialised, and only read after that.
var reasonWords = map[Reason]string{}

// DeclareReason returns a new reason. The words go on from the path's name.
func DeclareReason(code, words string) Reason {
	reason := Reason(code)
	if _, taken := reasonWords[reason]; taken {
		panic("the reason " + code + " is declared twice")
	}
	reasonWords[reason] = words
	return reason
}

// ReasonOf returns the reason that was stored as a code and words, or as words alone.
// One that this build does not know still prints as its words.
func ReasonOf(code, words string) Reason {
	if _, known := reasonWords[Reason(code)]; known {
		return Reason(code)
	}
	for reason, its := range reasonWords {
		if its == words {
			return reason
		}
	}
	return Reason(words)
}

// Code returns what stands for the reason in a store, or "" if this build does not know it.
func (r Reason) Code() string {
	if _, known := reasonWords[r]; !known {
		return ""
	}
	return string(r)
}

// String returns the reason's words.
func (r Reason) String() string {
	if words, known := reasonWords[r]; known {
		return words
	}
	return string(r)
}

// MarshalText gives the words too, which are what a command's JSON has.
func (r Reason) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// The reasons for which a path is left on purpose.
var (
	Credential = DeclareReason("credential", "holds credentials, and keeps its present content unless named")
	Crontab    = DeclareReason("crontab", "is a user's crontab, and stays as it is unless named")
	Pinned     = DeclareReason("pinned", "is pinned in the scope, and keeps its content unless named")
	Excluded   = DeclareReason("excluded", "is now excluded from the scope")
	Unproven   = DeclareReason("unproven", "has no recorded state from that time, and may have existed")
	OutOfStep  = DeclareReason("out-of-step", "changed together with an account file that is restored, and will not match it")
)

// The reasons for which a path cannot be restored.
var (
	NeverStored     = DeclareReason("never-stored", "is fingerprint-only, so its content was never stored")
	Protected       = DeclareReason("protected", "is fingerprint-only, so nothing overwrites or deletes it")
	PublicHalf      = DeclareReason("public-half", "is the public half of a key that stays")
	Chain           = DeclareReason("chain", "vouches for a certificate that stays")
	TooLarge        = DeclareReason("too-large", "is too large or unreadable, so history could not keep it")
	OnlyNarrowed    = DeclareReason("only-narrowed", "is fingerprint-only and has other content now, so access was only narrowed")
	NotKept         = DeclareReason("not-kept", "is no longer kept in that version")
	Damaged         = DeclareReason("damaged", "has damaged content in the store")
	ChangedSince    = DeclareReason("changed-since", "has changed again since")
	NotMounted      = DeclareReason("not-mounted", "is not mounted")
	Unreachable     = DeclareReason("unreachable", "cannot be read")
	MountPoint      = DeclareReason("mount-point", "is a mount point")
	MountedReadOnly = DeclareReason("mounted-read-only", "is a file that is mounted read-only, so only its source can be changed")
	Special         = DeclareReason("special", "is now a FIFO, socket or device, which history cannot keep")
	InTheWay        = DeclareReason("in-the-way", "is there already, as something that the scope leaves out")
	HardLinked      = DeclareReason("hard-linked", "has other hard links, which would change with it")
	OtherKind       = DeclareReason("other-kind", "is missing or of another kind, so its metadata does not apply")
	NoDirectory     = DeclareReason("no-directory", "has no directory to go in")
	Occupied        = DeclareReason("occupied", "holds a file that history cannot keep or that must stay")
	Generated       = DeclareReason("generated", "is generated, and was never recorded")
	Exposed         = DeclareReason("exposed", "is never recorded, so its wrong owner or mode remains")
	FixedByHand     = DeclareReason("fixed-by-hand", "was changed by someone else meanwhile")
	SetAside        = DeclareReason("set-aside", "was replaced by something that history cannot keep, now set aside")
)
