package repo

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/stock"
)

// Git needs some 200 bytes of memory for each object of a pack that it checks.
const maxPackObjects = 5_000_000

// quarantine is a pack from outside. It waits in the scratch folder, where no reader looks.
type quarantine struct {
	stagedPack
	objects int
	file    *disk.File // until it is flushed
}

// discard frees the scratch files, whether or not the pack was published.
func (q *quarantine) discard() {
	if q.file != nil {
		_ = q.file.Close() // it is not wanted
	}
	if q.pack != "" {
		_, _ = disk.Remove(q.pack), disk.Remove(q.index) // upkeep sweeps what is left
	}
}

// packSource tells a sender's failures from those of the disk, and holds the size limit.
type packSource struct {
	from       io.Reader
	read, most int64
}

func (s *packSource) Read(p []byte) (int, error) {
	n, err := s.from.Read(p)
	if s.read += int64(n); s.read > s.most {
		return 0, Errorf(ErrTooLarge, "The history is over the limit of %d MiB for one transfer. Send older commits first, keep large files in Git LFS, "+
			"or ask an operator to raise --max-pack-mib.", s.most>>20)
	}
	if _, explained := errors.AsType[*Error](err); err != nil && err != io.EOF && !explained { //nolint:errorlint // only a bare EOF is a clean end
		return n, s.brokeOff()
	}
	return n, err
}

func (s *packSource) brokeOff() error {
	return Errorf(ErrInvalid, "The transfer broke off after %d bytes. Nothing was saved; try again.", s.read)
}

// spool reads a pack to its end. No process waits for a slow sender, and none
// is started for one that fails. The caller must discard the quarantine, also after an error.
func (x *Exchange) spool(q *quarantine, from io.Reader) error {
	source := &packSource{from: from, most: x.MaxPack}
	var head [12]byte
	if _, err := io.ReadFull(source, head[:]); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return source.brokeOff()
	} else if err != nil {
		return err
	}
	switch q.objects = int(binary.BigEndian.Uint32(head[8:])); {
	case string(head[:4]) != "PACK":
		return errNotGit()
	case q.objects > maxPackObjects:
		return Errorf(ErrTooLarge, "One transfer can have at most %d objects, and this has %d. Send older commits first.", maxPackObjects, q.objects)
	case q.objects == 0:
		_, err := io.Copy(io.Discard, source)
		return err
	}
	path := x.dir.scratchPath()
	q.pack, q.index = path+".pack", path+".idx"
	var err error
	if q.file, err = disk.Create(q.pack); err != nil {
		return err
	}
	out := bufio.NewWriterSize(q.file, 256<<10)
	if _, err := out.ReadFrom(io.MultiReader(strings.NewReader(string(head[:])), source)); err != nil {
		return err
	}
	return out.Flush()
}

// index has git check every object of a spooled pack, and flushes the pack and its index.
func (x *Exchange) index(ctx context.Context, q *quarantine, view stock.View, allowOldFaults bool) (err error) {
	if q.objects == 0 {
		return nil
	}
	file, flushed := q.file, make(chan error, 1)
	q.file = nil
	go func() { flushed <- file.Commit() }()
	if q.name, err = view.IndexPack(ctx, q.pack, allowOldFaults); err == nil {
		err = disk.Sync(q.index)
	}
	if flushErr := <-flushed; flushErr != nil { // it explains whatever git found
		return flushErr
	}
	if failure, refused := errors.AsType[*stock.Failure](err); refused {
		return x.explainRefusal(failure)
	}
	return explainGit(err)
}

func (x *Exchange) explainRefusal(failure *stock.Failure) error {
	switch said := failure.Said; {
	case strings.Contains(said, "did not receive expected object"):
		return errIncomplete()
	case strings.Contains(said, "over limit"):
		return Errorf(ErrTooLarge, "A folder listing, or a file sent as a delta, can have at most %d MiB. Keep large files in Git LFS, or set core.bigFileThreshold to 512m or less.", stock.LargestHeld>>20)
	case strings.Contains(said, x.dir.root) || strings.Contains(said, "No space left") || strings.Contains(said, "cannot read existing object"):
		return &Error{ErrUnavailable, "The storage failed while the history was checked. Nothing was saved; try again shortly.", failure}
	default:
		return Errorf(ErrInvalid, "Git's check of the history failed, and nothing was saved: %.500s. See git fsck --strict.", strings.ReplaceAll(said, "\n", "; "))
	}
}

func errIncomplete() error {
	return Errorf(ErrInvalid, "The history is incomplete, and nothing was saved. If it comes from a shallow clone, run git fetch --unshallow there first.")
}

// study opens the repository as it would be with the pack.
func (q *quarantine) study(ctx context.Context, r *Repo, shallow []string) *study {
	store := r.objects
	if q.objects > 0 {
		store = store.Overlay(filepath.Dir(q.pack), strings.TrimSuffix(filepath.Base(q.pack), ".pack"))
	}
	return newStudy(ctx, store, q.objects, shallow)
}
