package repo

import (
	"cmp"
	"slices"

	"github.com/cairnrepo/cairn/repo/lfs"
)

// widen puts a new hold on all branches if its file is lockable, on the hold's branch or on the default one.
func (t *turn) widen(h Hold, path []string) (Hold, error) {
	if _, held := t.state.Holds.Get(h.Key()); held || h.Ref == AllBranches {
		return h, nil
	}
	for _, branch := range slices.Compact([]string{h.Ref, defaultBranch(t.state)}) {
		root, err := rootOf(t.objects, tip(t.state, branch))
		if err != nil {
			return h, err
		}
		in, err := trackerAt(t.objects, root.ID, parentOf(path))
		if err != nil {
			return h, err
		}
		if lfs.Lockable(in.files, path) {
			h.Ref, h.TakenOn = AllBranches, h.Ref
			break
		}
	}
	return h, nil
}

// homeOf returns the ref that a hold was asked for.
func homeOf(h Hold) string { return cmp.Or(h.TakenOn, h.Ref) }
