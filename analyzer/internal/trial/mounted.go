package trial

import (
	"slices"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// readOnlyFiles returns the covered files that are read-only mounts. They can change
// at their source, and no abort could put them back. Naming one refuses the trial.
func readOnlyFiles(root *sysroot.Root, c *cover) ([]Omission, error) {
	mounts, _ := sysroot.Mounts() // Without /proc there is no container, and so no such mount.
	cursor := scan.Cursor(root, c.scope)
	defer cursor.Close()
	var omissions []Omission
	for _, mount := range mounts {
		path, inside := root.MachinePath(mount.Point)
		if !inside || !c.holds(path, entry.File) {
			continue
		}
		dir, info, _ := cursor.Stat(path) // The scan reports what cannot be reached.
		if info.Kind != entry.File {
			continue
		}
		reason, err := restore.MountedFileObstacle(dir, path)
		if err != nil {
			return nil, err
		}
		if reason == "" {
			continue
		}
		if slices.Contains(c.Paths, path) {
			return nil, restore.Leftover{Path: path, Reason: reason}
		}
		omissions = append(omissions, Omission{Path: store.Text(path), Reason: reason})
	}
	return omissions, nil
}
