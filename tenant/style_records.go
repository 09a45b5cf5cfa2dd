package tenant

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant/directory"
	"github.com/cairnrepo/cairn/tenant/style"
)

// A style's record is named by its id, and its bodies and images by their hashes. One commit writes both.
const stylesFolder, styleFilesFolder = "styles/", "style-files/"

// The kinds of the directory's entries for styles. A cell has a "worn" entry for each style of another that its tenants have.
const styleFileKind, styleKind, wornKind = "stylefile", "style", "worn"

// The topics of styles.
const (
	TopicStyleUpdate = "cairn.tenant.style.v1.update"
	TopicStyleDelete = "cairn.tenant.style.v1.delete"
)

const (
	// What is no longer named is kept this long, for the pages that are still open.
	styleGrace = 24 * time.Hour
	sweepEvery = 10 * time.Minute
	// maxRetired keeps a style's entry well within the size of a message.
	maxRetired = 4000
)

type styleRecord struct {
	ID       string       `json:"id"`
	Name     string       `json:"name"`
	Revision uint64       `json:"revision"`
	Light    slotRecord   `json:"light"`
	Dark     *slotRecord  `json:"dark"`
	Images   []styleImage `json:"images"` // by name
	// Retired are the files that it no longer names.
	Retired []lapse[style.File] `json:"retired"`
	// Deleted is set while only its retired files keep the record.
	Deleted bool `json:"deleted"`
}

type slotRecord struct {
	Body  style.File  `json:"body"`
	Theme style.Theme `json:"theme"`
	// CSSAt is where the free CSS begins in the body.
	CSSAt int `json:"css_at"`
}

type styleImage struct {
	Name string     `json:"name"`
	File style.File `json:"file"`
}

// lapse is something that is still served for a while.
type lapse[T comparable] struct {
	Of    T         `json:"of"`
	Until time.Time `json:"until"`
}

// lapsing returns the lapses that still run, with new ones for what was in use and no longer is.
func lapsing[T comparable](old []lapse[T], was, is []T, now time.Time) []lapse[T] {
	next := []lapse[T]{}
	for _, l := range old {
		if l.Until.After(now) && !slices.Contains(is, l.Of) {
			next = append(next, l)
		}
	}
	for i, item := range was {
		if !slices.Contains(is, item) && !slices.Contains(was[:i], item) {
			next = append(next, lapse[T]{item, now.Add(styleGrace).UTC()})
		}
	}
	return next
}

// stillServed appends what has not lapsed.
func stillServed[T comparable](to []T, lapses []lapse[T], now time.Time) []T {
	for _, l := range lapses {
		if l.Until.After(now) {
			to = append(to, l.Of)
		}
	}
	return to
}

func (s *styleRecord) darkSlot() slotRecord {
	if s.Dark == nil {
		return s.Light
	}
	return *s.Dark
}

// named returns the files of its manifest.
func (s *styleRecord) named() (files []style.File) {
	if s.Deleted || s.Revision == 0 {
		return nil
	}
	for _, image := range s.Images {
		files = append(files, image.File)
	}
	return append(files, s.Light.Body, s.darkSlot().Body)
}

// kept returns the files that must be stored for it.
func (s *styleRecord) kept() []style.File { return stillServed(s.named(), s.Retired, time.Time{}) }

// sound is false of a record whose names could not stand in a page.
func (s *styleRecord) sound() bool {
	return !slices.ContainsFunc(s.kept(), func(f style.File) bool { return !f.Valid() }) &&
		!slices.ContainsFunc(s.Images, func(image styleImage) bool { return !style.ValidImageName(image.Name) })
}

// styleRecords are shared by the records of all commits that change no style.
type styleRecords struct {
	changed repo.ObjectID // the commit that they were read at
	byID    map[string]*styleRecord
	files   map[style.File]repo.ObjectID
}

// advanceStyles takes in a difference, if it is of a style.
func (r *records) advanceStyles(control *repo.Repo, d repo.Difference) (taken bool, err error) {
	id, isRecord := recordName(d.Path, stylesFolder)
	file, isFile := recordName(d.Path, styleFilesFolder)
	if !isRecord && !isFile {
		return false, nil
	}
	s := &r.styles
	if s.changed != r.commit {
		old := *s
		*s = styleRecords{r.commit, map[string]*styleRecord{}, map[style.File]repo.ObjectID{}}
		maps.Copy(s.byID, old.byID)
		maps.Copy(s.files, old.files)
	}
	if isRecord {
		return true, loadRecord(control, d, s.byID, id)
	}
	if delete(s.files, style.File(file)); !d.New.ID.IsZero() {
		s.files[style.File(file)] = d.New.ID
	}
	return true, nil
}

func (s styleRecords) find(name string) *styleRecord {
	for _, record := range s.byID {
		if record.Name == name && !record.Deleted {
			return record
		}
	}
	return nil
}

func (s styleRecords) read(control *repo.Repo, file style.File) ([]byte, error) {
	if file == style.Empty {
		return nil, nil
	}
	id, found := s.files[file]
	if !found {
		return nil, noStyleFile(file)
	}
	return control.ReadBlob(id, directory.MaxBody)
}

func noStyleFile(file style.File) error {
	return repo.Errorf(repo.ErrNotFound, "The style has no file %.80q. One that was replaced is kept for a day: read the manifest again.", file)
}

// putStyles writes records, with the files that they bring, and removes whatever has lapsed in any style.
func (e *edit) putStyles(now time.Time, brought map[style.File][]byte, changed ...*styleRecord) {
	all := map[string]*styleRecord{}
	maps.Copy(all, e.styles.byID)
	for _, s := range changed {
		all[s.ID] = s
	}
	wanted := map[style.File]bool{}
	for id, s := range all {
		old, next := e.styles.byID[id], *s
		var was []style.File
		if old != nil {
			was = old.named()
		}
		next.Retired = lapsing(s.Retired, was, s.named(), now)
		for _, file := range next.kept() {
			wanted[file] = true
		}
		if next.Deleted && len(next.Retired) == 0 {
			e.remove(stylesFolder, id)
		} else if s != old || len(next.Retired) != len(old.Retired) {
			e.put(stylesFolder, id, &next, old != nil)
		}
	}
	for file, data := range brought {
		if _, stored := e.styles.files[file]; !stored && file != style.Empty {
			e.put(styleFilesFolder, string(file), rawRecord(data), false)
		}
	}
	for file := range e.styles.files {
		if !wanted[file] {
			e.remove(styleFilesFolder, string(file))
		}
	}
}

// KeepSweepingStyles removes the files that have had their day, until ctx ends. They are refused before that.
func (a *Accounts) KeepSweepingStyles(ctx context.Context, log *slog.Logger) {
	for repo.Sleep(ctx, sweepEvery) {
		if err := a.sweepStyles(ctx, a.dir.Now()); err != nil && ctx.Err() == nil {
			log.Warn("cannot remove the old files of styles", "error", err)
		}
	}
}

func (a *Accounts) sweepStyles(ctx context.Context, now time.Time) error {
	return a.change(ctx, system, func(e *edit) error {
		if e.message = "Remove the old files of styles"; e.mayChange() == nil {
			e.putStyles(now, nil)
		}
		return nil
	})
}

// StyleChange is the data of an event about a style.
type StyleChange struct {
	Label
	Revision uint64 `json:"revision"`
}

func (r *records) compareStyles(before *records, emit emitter) {
	for _, id := range slices.Sorted(maps.Keys(r.styles.byID)) {
		s, topic := r.styles.byID[id], TopicStyleUpdate
		if s.Deleted {
			topic = TopicStyleDelete
		}
		if old := before.styles.byID[id]; old == nil || old.Revision != s.Revision {
			emit(repo.NoTenant, topic, StyleChange{Label{id, s.Name}, s.Revision})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before.tenants)) {
		if t := r.tenants[name]; t != nil && !t.Look.sameChoice(before.tenants[name].Look) {
			emit(name, auditOnly+"tenant.style.v1.choose", map[string]string{"name": name, "styles": strings.Join(t.Look.chosen(), " ")})
		}
	}
}

func (s styleRecords) verify(control *repo.Repo) (faults []error) {
	for _, id := range slices.Sorted(maps.Keys(s.byID)) {
		record, path := s.byID[id], recordPath(stylesFolder, id)
		if record.ID != id || !record.sound() {
			faults = append(faults, fmt.Errorf("%s is no style with that id", path))
		}
		for _, file := range slices.Compact(slices.Sorted(slices.Values(record.kept()))) {
			if data, err := s.read(control, file); err != nil || !file.Holds(data) {
				faults = append(faults, fmt.Errorf("%s names the file %s, which is missing or has other bytes", path, file))
			}
		}
	}
	return faults
}
