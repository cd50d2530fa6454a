package seed

import (
	"fmt"
	"slices"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/accounts"
	"smartconfig/shared/entry"
)

// OwnerError names a path whose owner, or someone in whose ACL, the target does not have.
type OwnerError struct {
	Path  string
	Owner accounts.Owner
	// Name is the source's for the owner. If it had none, Taken is the target's for the number.
	Name, Taken string
}

func (e *OwnerError) Error() string {
	if e.Name == "" {
		return fmt.Sprintf("%s needs %s %d, which has no name on the source and is %s here", e.Path, e.Owner.Class, e.Owner.ID, e.Taken)
	}
	return fmt.Sprintf("%s needs the %s %s, which this machine does not have", e.Path, e.Owner.Class, e.Name)
}

// AccountsError lists the account files that have to be included with those that are.
type AccountsError struct{ Missing []string }

func (e *AccountsError) Error() string {
	return "the account files are copied together or not at all, and " + e.Missing[0] + " is not included"
}

// owners returns the names that the target will have once it is seeded.
func (c *chooser) owners(present *accounts.Names) (*accounts.Names, error) {
	var copied, missing []string
	for _, path := range restore.AccountFiles {
		i, listed := c.source.Index(path)
		_, info, _ := c.cursor.Stat(path)
		if listed && c.reasons[i] == "" {
			copied = append(copied, path)
		} else if listed || info.Exists() {
			missing = append(missing, path)
		}
	}
	if len(copied) == 0 {
		return present, nil
	}
	if len(missing) > 0 {
		return nil, &AccountsError{missing}
	}
	content := func(path string) ([]byte, error) {
		if !slices.Contains(copied, path) {
			return nil, nil
		}
		return c.source.Item(path).Content()
	}
	passwd, err := content("/etc/passwd")
	if err != nil {
		return nil, err
	}
	group, err := content("/etc/group")
	if err != nil {
		return nil, err
	}
	names := accounts.NewNames(passwd, group)
	// Files outside the scope keep their numbers.
	if owner, clash := present.Clash(names); clash && !c.Force {
		name, _ := present.Name(owner)
		return nil, fmt.Errorf("%w: %s %s is %d here, but not on the source", ErrRenumbers, owner.Class, name, owner.ID)
	}
	return names, nil
}

// renumber maps a path's owners by name. One without a name keeps its number
// only if that is nobody's on the target either.
func (p *Proposal) renumber(path string, m entry.Metadata) (entry.Metadata, error) {
	return accounts.Renumber(m, func(owner accounts.Owner) (uint32, error) {
		name := p.source.Names[owner]
		id, known := p.names.ID(owner.Class, name)
		taken, isTaken := p.names.Name(owner)
		switch {
		case owner.ID == 0, name == "" && !isTaken:
			return owner.ID, nil
		case known:
			return id, nil
		}
		return 0, &OwnerError{Path: path, Owner: owner, Name: name, Taken: taken}
	})
}
