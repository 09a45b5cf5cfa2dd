package index

import (
	"github.com/tidwall/btree"

	"github.com/cairnrepo/cairn/index/extract"
	"github.com/cairnrepo/cairn/repo"
)

// A tree is the files of one commit, by path. It never changes, and shares
// memory with the tree that it was made from, but for where they differ.
type tree struct {
	commit repo.ObjectID
	files  *btree.Map[string, file]
	copied int // at most this many files are not shared
}

// A change to a tree copies the node that it falls in, which has up to nodeFiles files.
const nodeFiles = 32

func emptyTree() *tree { return &tree{files: btree.NewMap[string, file](nodeFiles / 2)} }

type file struct {
	content *content // nil for a link or submodule
	serial  uint32   // the content's, which a scan then need not visit
	letters letters  // of the path
}

// letters has a bit for each pair of neighbouring bytes in a folded text. Most
// paths that lack a word lack one of its bits.
type letters [2]uint64

func lettersOf(folded string) (l letters) {
	for i := 1; i < len(folded); i++ {
		if folded[i-1] != ' ' && folded[i] != ' ' {
			bit := (uint32(folded[i-1])<<8 | uint32(folded[i])) * 0x9e3779b1 >> 25
			l[bit/64] |= 1 << (bit % 64)
		}
	}
	return l
}

func (l letters) has(other letters) bool { return other[0]&^l[0]|other[1]&^l[1] == 0 }

// derive returns the tree of a head, and its files that differ from base and have a content.
func (s *shelf) derive(base *tree, h head) (next *tree, changed []placed, err error) {
	next = &tree{commit: h.Commit, files: base.files.Copy()}
	set := next.files.Set
	if base.files.Len() == 0 {
		set = next.files.Load // It packs nodes full.
	}
	err = h.repo().Diff(base.commit, h.Commit, func(d repo.Difference) error {
		if next.copied += nodeFiles; d.New.ID.IsZero() {
			next.files.Delete(d.Path)
			return nil
		}
		f := file{letters: lettersOf(foldText(d.Path))}
		if d.New.Type == repo.File {
			f.content = s.content(contentKey{d.New.ID, extract.FormatOf(d.Path)})
			f.serial = f.content.serial
			changed = append(changed, placed{d.Path, f.content})
		}
		set(d.Path, f)
		return s.ix.ctx.Err()
	})
	return next, changed, err
}
