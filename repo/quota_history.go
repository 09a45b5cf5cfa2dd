package repo

import (
	"context"
	"errors"
	"slices"

	"github.com/cairnrepo/cairn/repo/object"
	"github.com/cairnrepo/cairn/repo/tally"
)

// weigh returns the contents that tips bring beyond known commits, from a history with a pack from outside.
// It refuses files in that pack which are too large, or which the tips do not lead to and so nobody would count.
func (r *Repo) weigh(ctx context.Context, store *object.Store, tips, known []ObjectID, allowStray bool) (b bill, err error) {
	w, err := newContentWalk(ctx, store, b.add)
	if err = errors.Join(err, w.history(tips, known)); err != nil {
		return b, err
	}
	terms := r.terms()
	return b, store.OverlaidBlobs(func(id ObjectID, size int64) error {
		refusal := terms.checkFile(size)
		if refusal == nil && !allowStray && terms.MaxRetainedBytes > 0 && size > maxPlainPointer && !b.contents[tally.Content{Size: size, ID: id}] {
			refusal = Errorf(ErrInvalid, "The history has content (%s) that none of its branches and tags leads to. Nothing was saved; send it with stock git.", id)
		}
		if refusal == nil {
			return nil
		}
		if _, err := r.objects.Size(id); !errors.Is(err, object.ErrMissing) { // git sends some again
			return err
		}
		return refusal
	})
}

// weigh finds what the push brings, if the tenant has ceilings.
func (p *Push) weigh(ctx context.Context, s *Snapshot) error {
	if p.bill != nil || !p.repo.terms().limited() {
		return nil
	}
	var tips []ObjectID
	var stray bool // the pack is not published then; see afford
	for _, m := range p.moves {
		if m.refused == nil && !m.New.IsZero() {
			tips = append(tips, m.New)
		}
		stray = stray || m.refused != nil && p.brings(m)
	}
	b, err := p.repo.weigh(ctx, p.study.store, tips, s.knownCommits(true), stray)
	p.bill = &b
	return err
}

// brings reports whether the new tip of a move is in the pack.
func (p *Push) brings(m *refMove) bool {
	return p.pack.objects > 0 && p.study.store.For(m.New) == p.study.store
}

// afford returns the accepted moves, unless the pack would also store the history of a refused one.
func (p *Push) afford(t *turn, accepted []*refMove) ([]*refMove, error) {
	terms := p.repo.terms()
	if len(accepted) == 0 {
		return nil, nil
	} else if err := p.refusePurged(t); err != nil || !terms.limited() {
		return accepted, err
	} else if p.bill == nil {
		return nil, errUnexamined
	}
	at := slices.IndexFunc(p.moves, func(m *refMove) bool { return m.outcome != nil && p.brings(m) })
	if at < 0 || terms.MaxRetainedBytes == 0 {
		return accepted, t.pay(*p.bill)
	}
	for _, m := range accepted {
		m.outcome = Errorf(ErrConflict, "%s was refused, and under a quota a push's history is kept whole or not at all. Push again without it.", p.moves[at].Name)
	}
	return nil, nil
}
