package repo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/object"
)

const (
	fixLarge        = "Copy this file, and the pack that it names under .cairn/blocks, from a backup. Or delete this file, and send the object again with git lfs push --all."
	fixLargeLost    = "Run git lfs push --all in a clone that has it, send a copy with cairn put --resend, or copy the repository's cairn/lfs from a backup."
	fixLargeDamaged = "Send a good copy with cairn put --resend."
)

// checkLarge reads every large file, and looks for the objects of the pointers at the tips.
func (in *inspection) checkLarge(ctx context.Context, tips map[string]ObjectID) error {
	damaged := map[lfs.OID]bool{}
	objects, stored, err := in.shelf().Verify(ctx, func(oid lfs.OID, name string, err error) {
		if damaged[oid] = true; len(damaged) <= maxLostNamed {
			in.note(name, err, fixLarge)
		}
	})
	if in.Objects, in.Bytes = in.Objects+objects, in.Bytes+stored; len(damaged) > maxLostNamed {
		in.note("cairn/lfs", fmt.Errorf("%d more large files are damaged", len(damaged)-maxLostNamed), fixLarge)
	}
	var lost int
	var before ObjectID
	seen := map[lfs.Pointer]bool{}
	for _, name := range slices.Sorted(maps.Keys(tips)) {
		commit, peelErr := in.objects.Peel(tips[name])
		if peelErr != nil || name != "HEAD" && !isBranchOrTag(name) { // the others' versions may have been purged
			continue
		}
		view := View{repo: in.Repo, Commit: commit.ID}
		// What git's own objects lack has been reported.
		_ = view.eachPointer(ctx, before, func(path string, p lfs.Pointer) {
			if seen[p] {
				return
			}
			seen[p] = true
			why, fix := fmt.Errorf("%q is the damaged large file %s", path, p.OID), fixLargeDamaged
			if !damaged[p.OID] {
				if has, err := in.HasLarge(p); has || err != nil {
					return
				}
				why, fix = fmt.Errorf("%q lacks its large file %s", path, p.OID), fixLargeLost
			}
			if lost++; lost <= maxLostNamed {
				in.note(name, why, fix)
			}
		})
		before = commit.ID
	}
	if lost > maxLostNamed {
		in.note("cairn/lfs", fmt.Errorf("%d more files lack their large file", lost-maxLostNamed), fixLargeLost)
	}
	return errors.Join(err, context.Cause(ctx))
}

// eachPointer visits the view's large files that differ from another commit.
func (v View) eachPointer(ctx context.Context, since ObjectID, visit func(path string, p lfs.Pointer)) error {
	return v.repo.Diff(since, v.Commit, func(d Difference) error {
		segments := strings.Split(d.Path, "/")
		name, in := segments[len(segments)-1], v.in(parentOf(segments))
		if tracked, err := in.tracks(name); !tracked || d.New.Type != File {
			return errors.Join(err, context.Cause(ctx))
		}
		size, err := v.repo.objects.Size(d.New.ID)
		if err != nil {
			return err
		}
		p, large, err := in.pointer(object.Entry{Name: name, Mode: object.FileMode, ID: d.New.ID}, size)
		if large {
			visit(d.Path, p)
		}
		return err
	})
}
