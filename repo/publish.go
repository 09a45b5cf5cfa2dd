package repo

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/journal"
	"github.com/cairnrepo/cairn/repo/refs"
)

// stagedPack is a flushed pack and index that are not in the repository yet.
type stagedPack struct{ name, pack, index string }

// staged is the files of a turn.
type staged struct {
	packs         []stagedPack
	head, segment string
}

// publish puts the turn on disk. All files are written and flushed side by
// side. Then the packs, the refs and the segment take their places in that
// order, each flushed before the next, so no crash leaves a name that leads nowhere.
func (t *turn) publish() error {
	r, record := t.repo, &t.record
	if record.Identity == nil && record.Layout == nil && record.Quota == nil && len(record.Refs)+len(record.Holds)+len(record.Notes)+len(record.Scratch)+len(record.Events) == 0 {
		return nil
	}
	files, err := t.stageFiles()
	if err = errors.Join(err, r.stage.Flush()); err != nil {
		return err
	}
	keeps, err := t.publishPacks(files.packs)
	if err != nil {
		return err
	}
	if files.head != "" {
		if err := errors.Join(disk.Rename(files.head, filepath.Join(r.path, "HEAD")), disk.SyncDir(r.path)); err != nil {
			return err
		}
	}
	if err := t.publishRefs(); err != nil {
		return err
	}
	for _, keep := range keeps {
		if err := disk.Remove(keep); err != nil {
			return err
		}
	}
	t.state.Segment++
	t.published = true
	if err := disk.Rename(files.segment, t.journal.SegmentPath(t.state.Segment)); err != nil {
		return err
	}
	t.objects.Published()
	if err := r.stage.FlushNames(string(t.journal)); err != nil {
		return err
	}
	r.install(t.journal, t.state, record.Events)
	r.dir.announce(r.name, t.state.Segment)
	r.noteTurn(t.state.Segment)
	return nil
}

func (t *turn) stageFiles() (files staged, err error) {
	stage := t.repo.stage
	if t.objects.Len() > 0 {
		data, packed, err := t.objects.Pack()
		if err != nil {
			return files, err
		}
		files.packs = append(files.packs, stagedPack{packed.Name, stage.Put(data), stage.Put(packed.Index)})
	}
	for _, upload := range t.uploads {
		if slices.ContainsFunc(files.packs, func(p stagedPack) bool { return p.name == upload.packed.Name }) {
			continue
		}
		// A link, because the turn may have to be taken again.
		p := stagedPack{upload.packed.Name, stage.Path(), stage.Put(upload.packed.Index)}
		if err := disk.Link(upload.path, p.pack); err != nil {
			return files, err
		}
		files.packs = append(files.packs, p)
	}
	for _, from := range t.received {
		p := stagedPack{from.name, stage.Path(), stage.Path()}
		if err := errors.Join(disk.Link(from.pack, p.pack), disk.Link(from.index, p.index)); err != nil {
			return files, err
		}
		files.packs = append(files.packs, p)
	}
	for _, p := range files.packs {
		t.record.Packs = append(t.record.Packs, p.name)
	}
	for _, u := range t.updates {
		stage.PutMarker()
		if ref := t.record.Refs[u.Name]; ref != (journal.Ref{}) && u.Packed.IsZero() {
			if u.Staged, ref.Stamp, err = stage.PutStamped([]byte(ObjectID(ref.ID).String() + "\n")); err != nil {
				return files, err
			}
			t.setRef(u.Name, ref)
		}
	}
	if t.newHead != "" {
		layout := t.state.Layout
		if files.head, layout.Head, err = stage.PutStamped(refs.HeadText(t.newHead)); err != nil {
			return files, err
		}
		t.setLayout(layout)
	}
	t.record.Sequence = t.state.Sequence
	segment, err := journal.Encode(&t.record)
	if err == nil {
		files.segment, err = stage.PutLast(segment)
	}
	return files, err
}

// publishPacks returns the .keep files that make a stock git repack spare the packs until a branch reaches them.
func (t *turn) publishPacks(packs []stagedPack) (keeps []string, err error) {
	if len(packs) == 0 {
		return nil, nil
	}
	r := t.repo
	for _, p := range packs {
		path := filepath.Join(r.objects.PackDir(), p.name)
		err := r.stage.Mark(path + ".keep")
		if disk.Gone(err) && disk.MkdirScratch(r.objects.PackDir()) == nil { // a copy may have dropped the empty folder
			err = errors.Join(disk.SyncDir(filepath.Dir(r.objects.PackDir())), r.stage.Mark(path+".keep"))
		}
		if err == nil {
			keeps = append(keeps, path+".keep")
		} else if !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		if err := r.placePack(p); err != nil {
			return nil, err
		}
	}
	return keeps, r.stage.FlushNames(r.objects.PackDir())
}

// placePack moves a pack into the repository. Readers find a pack by its index, so that comes second.
func (r *Repo) placePack(p stagedPack) error {
	path := filepath.Join(r.objects.PackDir(), p.name)
	if err := disk.Rename(p.pack, path+".pack"); err != nil {
		return err
	}
	if err := disk.Rename(p.index, path+".idx"); err != nil {
		return err
	}
	r.objects.Expect(p.name)
	return nil
}

func (t *turn) publishRefs() error {
	r := t.repo
	for rest := t.updates; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Joined {
			n++
		}
		err := r.refs.Apply(r.stage, rest[:n], t.now)
		if busy, ok := errors.AsType[*refs.BusyError](err); ok {
			if r.busy == nil {
				r.busy = map[string]*refs.BusyError{}
			}
			for _, u := range rest[:n] {
				r.busy[u.Name] = busy
			}
		}
		if err != nil {
			return err
		}
		rest = rest[n:]
	}
	return nil
}
