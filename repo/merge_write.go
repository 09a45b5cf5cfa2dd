package repo

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/object"
)

func (t *treeMerge) listEdits() {
	target, source := t.sides[0], t.sides[1]
	for at, v := range t.kept {
		if had := cmp.Or(target.is[at], source.was[at]); !had.equals(v) {
			t.edits = append(t.edits, v)
		}
	}
	for i, d := range t.sides {
		for _, at := range d.paths {
			if had := cmp.Or(target.is[at], source.was[at]); had.exists() && !t.kept[at].exists() && (i == 0 || !target.touches(at)) {
				t.edits = append(t.edits, version{path: at})
			}
		}
	}
	slices.SortFunc(t.edits, func(a, b version) int { return strings.Compare(a.path, b.path) })
}

// write adds the outcome to a batch, and returns its tree.
func (t *treeMerge) write(objects *object.Batch) (ObjectID, error) {
	for _, v := range t.edits {
		if content := t.made[v.id]; content != nil {
			objects.AddBlob(content.blob)
			if err := checkGitFile(objects, object.Entry{Name: path.Base(v.path), Mode: v.mode, ID: v.id}, content); err != nil && !t.ofBases {
				return ObjectID{}, err
			}
		}
	}
	root, err := rootOf(objects, t.sides[0].commit)
	if err != nil || len(t.edits) == 0 {
		return root.ID, err
	}
	tree, err := editTree(objects, root.ID, 0, t.edits)
	if err != nil {
		return ObjectID{}, err
	}
	return objects.AddTree(tree, root.ID), nil
}

// editTree applies sorted edits whose paths share their first bytes. Unlike a save, it keeps every spelling of a name as it is.
func editTree(objects *object.Batch, id ObjectID, shared int, edits []version) (*object.Tree, error) {
	tree, err := objects.Tree(id)
	if err != nil {
		return nil, err
	}
	entries := map[string]object.Entry{}
	for len(edits) > 0 {
		first, n := edits[0], 1
		name, _, deeper := strings.Cut(first.path[shared:], "/")
		e := object.Entry{Name: name, Mode: first.mode, ID: first.id}
		if deeper {
			prefix := first.path[:shared+len(name)+1]
			for n < len(edits) && strings.HasPrefix(edits[n].path, prefix) {
				n++
			}
			var old ObjectID
			if i, found := tree.Search(name, true); found {
				old = tree.At(i).ID
			}
			sub, err := editTree(objects, old, len(prefix), edits[:n])
			if err != nil {
				return nil, err
			}
			if e = (object.Entry{Name: name}); sub.Len() > 0 {
				e.Mode, e.ID = object.DirMode, objects.AddTree(sub, old)
			}
		}
		if edits = edits[n:]; !entries[name].Exists() { // a file may take the place of a folder, or the reverse
			entries[name] = e
		}
	}
	return tree.With(slices.Collect(maps.Values(entries))), nil
}
