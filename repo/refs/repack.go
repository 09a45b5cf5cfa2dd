package refs

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/fence"
	"github.com/cairnrepo/cairn/repo/object"
)

// PackedHeader starts a packed-refs that is in order, and does not say where every tag leads.
const PackedHeader = "# pack-refs with: sorted \n"

// packedRecords is the text of each ref in packed-refs.
type packedRecords map[string]string

func (p packedRecords) set(name string, id object.ID) { p[name] = id.String() + " " + name + "\n" }

func (f Folder) readRecords() (packedRecords, error) {
	text, err := f.packedText()
	records, name := packedRecords{}, ""
	for line := range strings.Lines(text) {
		if line[0] != '^' { // such a line belongs to the one above it
			_, name, _ = strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		}
		if line[0] != '#' {
			records[name] += line
		}
	}
	return records, err
}

// writeRecords replaces packed-refs, by which it makes the given updates.
func (f Folder) writeRecords(stage *fence.Stage, records packedRecords, making []*Update) error {
	text := []byte(PackedHeader)
	for _, name := range slices.Sorted(maps.Keys(records)) {
		text = append(text, records[name]...)
	}
	staged := stage.Put(text)
	if err := stage.Flush(); err != nil {
		return err
	}
	for _, u := range making {
		u.Attempted = true
	}
	return errors.Join(disk.Rename(staged, f.path(packedFile)), disk.SyncDir(string(f)))
}

// repack makes the updates' changes to packed-refs, whose lock the caller holds. A
// deleted ref leaves it before its loose file goes, so that no old value shows through.
func (f Folder) repack(stage *fence.Stage, updates []*Update, now time.Time) error {
	records, err := f.readRecords()
	if err != nil {
		return err
	}
	if len(updates) > 1 || !updates[0].Packed.IsZero() {
		if err := f.packLoose(stage, records, updates); err != nil {
			return err
		}
	}
	var making []*Update
	created, keeping := map[string]bool{}, false
	for _, u := range updates {
		for name, id := range u.Keep {
			records.set(name, id)
			keeping = true
		}
		_, packed := records[u.Name]
		if u.packsNew() {
			if created[u.Name] = true; packed {
				return fmt.Errorf("%s: %w", u.Name, ErrChanged)
			}
		}
		if !u.Packed.IsZero() {
			records.set(u.Name, u.Packed)
			making = append(making, u)
		} else if u.Staged == "" && packed {
			delete(records, u.Name)
			making = append(making, u)
		}
	}
	if len(making) == 0 && !keeping {
		return nil
	}
	if err := f.noneLoose(created, now); err != nil {
		return err
	}
	if err := f.writeRecords(stage, records, making); err != nil {
		return err
	}
	// These refs have no lock files. A git that found one of their names free has left its own lock or ref by now.
	return f.noneLoose(created, now)
}

// packLoose moves the present values of refs into packed-refs, which changes
// none of them. No loose file then hides the rename that changes them all.
func (f Folder) packLoose(stage *fence.Stage, records packedRecords, updates []*Update) error {
	var loose []string
	inFolder := map[string]string{}
	for _, u := range updates {
		if u.Staged != "" || u.Old.IsZero() {
			continue
		}
		if _, found, err := f.Loose(u.Name); err != nil {
			return err
		} else if found {
			records.set(u.Name, u.Old)
			loose, inFolder[path.Dir(u.Name)] = append(loose, u.Name), u.Name
		}
	}
	if len(loose) == 0 {
		return nil
	}
	err := f.writeRecords(stage, records, nil)
	for _, name := range loose {
		if err == nil {
			err = f.remove(stage, name)
		}
	}
	for _, name := range inFolder {
		if err == nil {
			err = f.Flush(name)
		}
	}
	return err
}

// noneLoose fails if stock git has made one of the refs, or is about to.
func (f Folder) noneLoose(names map[string]bool, now time.Time) error {
	if len(names) == 0 {
		return nil
	}
	// The second survey finds a lock that became its ref during the first.
	for range 2 {
		survey, err := f.Survey()
		if err != nil {
			return err
		}
		for _, lock := range survey.Locks {
			if busy := (&BusyError{lock}); names[strings.TrimSuffix(lock[len(f)+1:], ".lock")] && busy.Held(now) && !fence.IsMark(lock) {
				return busy
			}
		}
		for name := range survey.Loose {
			if names[name] {
				return fmt.Errorf("%s: %w", name, ErrChanged)
			}
		}
	}
	return nil
}
