package object

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
)

const (
	mergeGrowth       = 4                // each pack that stays is this many times all smaller ones together
	longestCollection = 15 * time.Minute // an older gc.pid is taken for a leftover
	maxMergeable      = 256 << 20        // copying a larger pack gains nothing
)

// PackInfo is a pack's name and size.
type PackInfo struct {
	Name string
	Size int64
	Tag  PackTag
}

// PackTag is the extension of a companion file that tells a pack's past.
type PackTag string

// The tags. Most packs have none.
const (
	Deep PackTag = ".rev"   // git has searched it for deltas, and left a reverse index
	Raw  PackTag = ".cairn" // merged from many saves, and waiting for that search
)

// collecting reports whether git gc is running. It fails if a pack that it has listed goes away.
func (s *Store) collecting() bool {
	repository := filepath.Dir(s.dir)
	_ = disk.Revalidate(repository) // at worst, git has to try again
	info, err := os.Lstat(filepath.Join(repository, "gc.pid"))
	if err != nil {
		return false
	}
	// The folder of the packs changes with every save, so it tells the file server's time.
	packs, err := os.Lstat(s.PackDir())
	return err == nil && packs.ModTime().Sub(info.ModTime()) < longestCollection
}

// Mergeable lists the packs that are Cairn's to merge: those with an index and
// no companion, such as a .keep or a bitmap, that gives them another meaning.
func (s *Store) Mergeable() ([]PackInfo, error) {
	if s.collecting() {
		return nil, nil
	}
	entries, err := disk.List(s.PackDir())
	if err != nil {
		return nil, err
	}
	indexed, tags, spared := map[string]bool{}, map[string]PackTag{}, map[string]bool{}
	for _, entry := range entries {
		switch name, extension, _ := strings.Cut(entry.Name(), "."); extension {
		case "idx":
			indexed[name] = true
		case "rev", "cairn":
			tags[name] = max(tags[name], PackTag("."+extension)) // Deep wins
		case "pack":
		default:
			spared[name] = true
		}
	}
	for name, tag := range tags {
		if tag == Raw && !indexed[name] { // stock git has repacked it
			disk.Discard(filepath.Join(s.PackDir(), name+string(Raw)))
		}
	}
	var packs []PackInfo
	for name := range indexed {
		info, err := os.Lstat(filepath.Join(s.PackDir(), name+".pack"))
		if err == nil && !spared[name] && info.Size() <= maxMergeable {
			packs = append(packs, PackInfo{name, info.Size(), tags[name]})
		}
	}
	return packs, nil
}

// PlanMerge returns the packs to merge into one, largest first, so that the
// sizes of those that remain grow geometrically. It may return none.
func PlanMerge(packs []PackInfo) []PackInfo {
	packs = slices.Clone(packs)
	slices.SortFunc(packs, func(a, b PackInfo) int { return cmp.Or(cmp.Compare(b.Size, a.Size), cmp.Compare(a.Name, b.Name)) })
	var smaller int64
	first := len(packs)
	for i, p := range slices.Backward(packs) {
		if p.Size < mergeGrowth*smaller {
			first = i
		}
		smaller += p.Size
	}
	return packs[first:]
}

// source is a pack being merged, with its rows in the order of their offsets.
type source struct {
	PackInfo
	pack *pack
	rows []indexed
}

func (s *Store) openSource(info PackInfo) (source, error) {
	p := s.newPack(s.PackDir(), info.Name)
	defer p.close()
	x, err := p.loadIndex()
	if err != nil {
		return source{}, err
	}
	rows, err := x.rows()
	p.index.Store(nil)
	slices.SortFunc(rows, func(a, b indexed) int { return cmp.Compare(a.offset, b.offset) })
	return source{info, p, rows}, err
}

// Merge writes one pack with every object of the given ones. It copies their
// compressed bytes, and checks each against its recorded checksum.
func (s *Store) Merge(out io.Writer, packs []PackInfo) (Packed, error) {
	sources, written := make([]source, len(packs)), map[ID]int64{}
	for i, info := range packs {
		from, err := s.openSource(info)
		if err != nil {
			return Packed{}, err
		}
		sources[i] = from
		for _, row := range from.rows {
			written[row.id] = 0
		}
	}
	buffered, in := bufio.NewWriterSize(out, streamBuffer), bufio.NewReaderSize(nil, streamBuffer)
	w := newPackWriter(buffered, len(written))
	for _, from := range sources {
		if err := from.copyTo(w, in, written); err != nil {
			return Packed{}, fmt.Errorf("merge %s: %w", from.Name, err)
		}
	}
	packed, err := w.finish()
	return packed, errors.Join(err, buffered.Flush())
}

// copyTo appends the objects that are not written yet, and notes their new offsets.
func (from source) copyTo(w *packWriter, in *bufio.Reader, written map[ID]int64) error {
	f, err := disk.Open(from.pack.data.path)
	if err != nil {
		return err
	}
	defer f.Close()
	defer from.pack.close()
	in.Reset(io.NewSectionReader(f, packHeader, from.Size))
	for i, row := range from.rows {
		length := from.Size - idSize - row.offset
		if i+1 < len(from.rows) {
			length = from.rows[i+1].offset - row.offset
		}
		if length <= 0 {
			return fmt.Errorf("%w: its index does not fit it", ErrDamaged)
		}
		if written[row.id] != 0 {
			if _, err := in.Discard(int(length)); err != nil {
				return err
			}
			continue
		}
		head, err := in.Peek(int(min(length, maxEntryHead)))
		if err != nil {
			return err
		}
		e, err := parseEntry(head, row.offset)
		if err != nil {
			return err
		}
		head = head[:e.body-e.at]
		sum, body := crc32.ChecksumIEEE(head), io.Writer(w)
		if e.base != 0 {
			if j, ok := slices.BinarySearchFunc(from.rows, e.base, func(r indexed, at int64) int { return cmp.Compare(r.offset, at) }); ok {
				e.baseID = from.rows[j].id
			}
		}
		if base := written[e.baseID]; base != 0 || !e.kind.IsDelta() {
			written[row.id] = w.begin(e.kind, e.size, base)
		} else { // git may put a delta before its base
			object, err := from.pack.read(row.offset)
			if err != nil {
				return err
			}
			written[row.id], body = w.begin(object.kind, int64(len(object.data)), 0), io.Discard
			_, _ = w.Write(deflate(object.data)) // finish reports the error
		}
		_, _ = in.Discard(len(head)) // it was peeked at
		for length -= int64(len(head)); length > 0; {
			chunk, err := in.Peek(int(min(length, streamBuffer)))
			if err != nil {
				return err
			}
			sum, length = crc32.Update(sum, crc32.IEEETable, chunk), length-int64(len(chunk))
			_, _ = body.Write(chunk)
			_, _ = in.Discard(len(chunk))
		}
		if sum != row.crc {
			return fmt.Errorf("%w: object %s fails its checksum", ErrDamaged, row.id)
		}
		w.end(row.id, written[row.id])
	}
	return nil
}

// Retire deletes packs whose objects are all in another.
func (s *Store) Retire(packs []PackInfo) error {
	// An index over several packs is only a cache, and git rejects one that names a missing pack.
	err := disk.Remove(filepath.Join(s.PackDir(), "multi-pack-index"))
	s.Close()
	err = errors.Join(err, s.remove(packs))
	_, scanErr := s.scan()
	return errors.Join(err, scanErr)
}

// remove stops as soon as git gc starts. That removes the rest, or the next merge does.
func (s *Store) remove(packs []PackInfo) error {
	for some := range slices.Chunk(packs, disk.RecallAtOnce/2) {
		files := make([][]string, len(some))
		for i, p := range some {
			path := filepath.Join(s.PackDir(), p.Name)
			if files[i] = []string{path + ".idx", path + ".pack"}; p.Tag != "" {
				files[i] = append(files[i], path+string(p.Tag))
			}
		}
		disk.Recall(slices.Concat(files...))
		for _, ofPack := range files {
			if s.collecting() {
				return nil
			}
			for _, path := range ofPack {
				if err := disk.Remove(path); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
