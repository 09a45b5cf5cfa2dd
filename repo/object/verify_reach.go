package object

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	gitobject "github.com/go-git/go-git/v5/plumbing/object"
)

// link is an object that another one, or a ref, needs.
type link struct {
	id     ID
	kind   Kind
	commit ID // in which it was met, if it is a file or folder
	path   string
}

func (l link) String() string {
	switch {
	case l.commit.IsZero() && l.kind == CommitKind:
		return "commit " + l.id.String()
	case l.commit.IsZero():
		return "object " + l.id.String()
	}
	return fmt.Sprintf("%q of commit %s", "/"+l.path, l.commit)
}

// Reach follows all that tip leads to, and calls lost for each object that is
// missing or damaged. It passes over what an earlier call has reached.
func (a *Audit) Reach(ctx context.Context, tip ID, lost func(error)) error {
	shallow, err := a.store.Shallow()
	if err != nil {
		return err
	}
	for next := []link{{id: tip, kind: plumbing.AnyObject}}; len(next) > 0 && ctx.Err() == nil; {
		l := next[len(next)-1]
		if next = next[:len(next)-1]; a.reached[l.id] {
			continue
		}
		a.reached[l.id] = true
		links, err := a.linksOf(l, string(shallow))
		if next = append(next, links...); err != nil {
			lost(fmt.Errorf("%s: %w", l, err))
		}
	}
	return context.Cause(ctx)
}

func (a *Audit) linksOf(l link, shallow string) (links []link, err error) {
	if l.id == EmptyTree { // git has it built in
		return nil, nil
	}
	if _, checked := a.sound[l.id]; !checked { // a repack may have carried it past Files
		if err := a.store.find(l.id, a.hasher(l.id)); err != nil {
			return nil, err
		}
	}
	switch kind := a.sound[l.id]; {
	case kind != l.kind && l.kind != plumbing.AnyObject:
		return nil, fmt.Errorf("%w: %s is a %s, not a %s", ErrDamaged, l.id, kind, l.kind)
	case kind == TreeKind:
		return a.treeLinks(l)
	case kind == CommitKind:
		commit, err := a.store.Commit(l.id)
		if err != nil {
			return nil, err
		}
		if !strings.Contains(shallow, l.id.String()) {
			for _, parent := range commit.Parents {
				links = append(links, link{id: parent, kind: CommitKind})
			}
		}
		return append(links, link{id: commit.Tree, kind: TreeKind, commit: l.id}), nil
	case kind == TagKind:
		data, err := a.store.readKind(l.id, TagKind)
		if err != nil {
			return nil, err
		}
		var tag gitobject.Tag
		if err := tag.Decode(newEncoded(TagKind, l.id, data)); err != nil {
			return nil, asDamage(err, l.id.String())
		}
		return []link{{id: tag.Target, kind: tag.TargetType}}, nil
	}
	return nil, nil
}

func (a *Audit) treeLinks(l link) (links []link, err error) {
	tree, err := a.store.Tree(l.id)
	if err != nil {
		return nil, err
	}
	for i := range tree.Len() {
		if e := tree.At(i); e.Mode != SubmoduleMode && !a.reached[e.ID] {
			kind := BlobKind
			if e.IsDir() {
				kind = TreeKind
			}
			links = append(links, link{e.ID, kind, l.commit, path.Join(l.path, e.Name)})
		}
	}
	return links, nil
}
