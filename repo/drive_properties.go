package repo

import (
	"cmp"
	"context"
	"maps"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/object"
)

// Properties are named values that a drive's clients attach to files and
// folders. They are notes of the asset, one for each branch, and so follow its
// moves through any door. A name outside history has no asset, and its path stands in.
const (
	maxPropertyBytes = 64 << 10 // of one file or folder
	// Clients set properties unasked, so those must leave room for what people write.
	maxNotesForProperties = maxNoteBytes / 2
	// modifiedProperty holds a version's id and the time that a client gave it.
	modifiedProperty = "modified"
)

func assetPropertiesKey(asset, branch string) string { return "w" + asset + "\x00" + branch }
func pathPropertiesKey(branch, at string) string     { return "s" + branch + "\x00" + object.Fold(at) }

func (d Drive) notedFor(item Item) map[string]string {
	if d.state.Notes.Len() == 0 || item.Type == "" {
		return nil
	}
	key := pathPropertiesKey(d.view.Ref, item.Path)
	if item.stored {
		key = assetPropertiesKey(assetAt(d.state, d.view.Ref, item.Path), d.view.Ref)
	}
	note, _ := d.state.Notes.Get(key)
	return note.Properties
}

// keptBy returns the values that a name keeps when it gets new bytes, even if its file is moved aside.
func (d Drive) keptBy(item Item) map[string]string {
	if item.stored {
		item.Type = File
	}
	return d.notedFor(item)
}

// Properties returns an item's values by name. The caller must not change them.
func (d Drive) Properties(item Item) map[string]string {
	properties := d.notedFor(item)
	if _, ok := properties[modifiedProperty]; ok {
		properties = maps.Clone(properties)
		delete(properties, modifiedProperty)
	}
	return properties
}

// SetProperties sets some of an item's values, and removes those that are given as "". Unless it is
// zero, modified becomes the time of the version that is there. It makes no commit.
func (d Drive) SetProperties(ctx context.Context, at string, changes map[string]string, modified time.Time) error {
	_, err := d.transact(ctx, func(e *driveTurn) error {
		item, err := e.Find(at)
		if at != "" || e.Only != "" {
			item, err = e.claimExisting(at, always)
		}
		if err != nil {
			return err
		}
		old := journal.Note{Properties: e.notedFor(item)}
		now := journal.Note{Properties: overlay(old.Properties, changes)}
		if !modified.IsZero() {
			now.Properties[modifiedProperty] = stamp(item.ID, modified)
		}
		if now.Size() > maxPropertyBytes {
			return Errorf(ErrTooLarge, "A file or folder can have up to %d KiB of properties. Remove some.", maxPropertyBytes>>10)
		}
		if err := e.needRoom(now.Size() - old.Size()); err != nil || maps.Equal(old.Properties, now.Properties) {
			return err
		}
		e.setProperties(item.Path, now.Properties)
		return nil
	})
	return err
}

func (e *driveTurn) needRoom(bytes int) error {
	if bytes > 0 && e.state.NoteBytes+bytes > maxNotesForProperties {
		return Errorf(ErrDiskFull, "The repository's properties and notes have reached %d MiB. Remove some.", maxNotesForProperties>>20)
	}
	return nil
}

func overlay(properties, changes map[string]string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, properties)
	maps.Copy(merged, changes)
	maps.DeleteFunc(merged, func(_, value string) bool { return value == "" })
	return merged
}

func (t *turn) dropNote(key string) {
	if _, ok := t.state.Notes.Get(key); ok {
		t.setNote(key, nil)
	}
}

// setProperties gives all its values to whatever is at a path once the commit is made.
func (e *driveTurn) setProperties(at string, properties map[string]string) {
	branch := e.view.Ref
	e.then(func(t *turn) {
		if t.state.Notes.Len() == 0 && len(properties) == 0 {
			return
		}
		key := pathPropertiesKey(branch, at)
		t.dropNote(key)
		t.dropNote(assetPropertiesKey(assetAt(t.state, branch, at), branch))
		if len(properties) == 0 {
			return
		}
		if at == "" || exists(t.objects, tip(t.state, branch), at) {
			key = assetPropertiesKey(t.assetFor(branch, at), branch)
		}
		t.setNote(key, &journal.Note{Path: at, Properties: properties})
	})
}

func stamp(version ObjectID, modified time.Time) string {
	return version.String() + strconv.FormatInt(modified.Unix(), 10)
}

// setModified notes the time of the version that the change saves, if there is room.
func (e *driveTurn) setModified(at string, properties map[string]string, modified time.Time) {
	if e.needRoom(1) != nil {
		e.setProperties(at, properties)
		return
	}
	properties = overlay(properties, nil)
	e.then(func(*turn) { properties[modifiedProperty] = stamp(e.saved, modified) })
	e.setProperties(at, properties)
}

// described lists the paths at and under one that may have properties.
func (e *driveTurn) described(at string) (paths []string) {
	for tie := range tiesOn(e.state, e.view.Ref, at) {
		paths = append(paths, tie.Path)
	}
	for rest, note := range notesUnder(e.state, pathPropertiesKey(e.view.Ref, at)) {
		if rest == "" || rest[0] == '/' {
			paths = append(paths, note.Path)
		}
	}
	return paths
}

func hasNotes(state *journal.State, prefix string) bool {
	for range notesUnder(state, prefix) {
		return true
	}
	return false
}

// dropProperties removes those at and under a path, and the assets that there was nothing else to.
func (e *driveTurn) dropProperties(under string) {
	branch := e.view.Ref
	for _, at := range e.described(under) {
		asset := assetAt(e.state, branch, at)
		e.then(func(t *turn) {
			t.dropNote(pathPropertiesKey(branch, at))
			t.dropNote(assetPropertiesKey(asset, branch))
			tie, _ := t.state.Notes.Get(tieKey(sharedTies, at))
			if tie.Asset == asset && !hasNotes(t.state, assetKey(asset)) && !hasNotes(t.state, assetPropertiesKey(asset, "")) {
				t.dropNote(tieKey(sharedTies, at))
			}
		})
	}
}

// carryProperties gives a copy, or what has moved, exactly the properties of its source.
func (e *driveTurn) carryProperties(tr Transfer, from, to string) error {
	carried, size := map[string]map[string]string{}, 0
	for _, at := range e.described(from) {
		item, err := e.Find(at)
		if err != nil {
			return err
		}
		if note := (journal.Note{Properties: e.keptBy(item)}); len(note.Properties) > 0 && (!tr.Shallow || samePath(at, from)) {
			carried[rebase(at, from, to)], size = note.Properties, size+2*note.Size()
		}
	}
	if tr.Op == Move {
		size = 0
		e.dropProperties(from)
	}
	for _, at := range e.described(to) {
		e.setProperties(at, nil)
	}
	for at, properties := range carried {
		e.setProperties(at, properties)
	}
	return e.needRoom(size)
}

// isDescribed reports whether people have said anything about the asset at a path.
func (e *driveTurn) isDescribed(at string) bool {
	asset := assetAt(e.state, e.view.Ref, at)
	return asset != "" && hasNotes(e.state, assetKey(asset))
}

// Modified returns when each of some items last changed: the time that a client
// gave this version, or else that of its commit. Nothing else moves it.
func (d Drive) Modified(ctx context.Context, items ...Item) ([]time.Time, error) {
	times, committed := make([]time.Time, len(items)), map[string][]int{}
	for i, item := range items {
		if text := d.notedFor(item)[modifiedProperty]; text != "" && strings.HasPrefix(text, item.ID.String()) {
			seconds, _ := strconv.ParseInt(text[len(item.ID.String()):], 10, 64) // as stamp wrote it
			times[i] = time.Unix(seconds, 0)
			continue
		}
		switch folder := folderOf(item.Path); {
		case item.scratch != nil:
			times[i] = item.scratch.Time
		case item.Reserved:
			times[i] = d.Holds(item.Path)[0].Since
		case d.view.Commit.IsZero():
			times[i] = time.Unix(0, 0)
		case item.Path == "":
			commit, err := d.objects.Commit(d.view.Commit)
			if err != nil {
				return nil, err
			}
			times[i] = commit.Author.When
		default:
			committed[folder] = append(committed[folder], i)
		}
	}
	for folder, positions := range committed {
		names := make([]string, len(positions))
		for n, i := range positions {
			names[n] = path.Base(items[i].Path)
		}
		latest, complete, err := d.view.Latest(ctx, folder, names...)
		if err != nil || !complete {
			return nil, cmp.Or(err, context.Cause(ctx))
		}
		for n, i := range positions {
			if revision := latest[names[n]]; revision != nil {
				times[i] = revision.Time
			}
		}
	}
	return times, nil
}
