package repo

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/refs"
	"github.com/cairnrepo/cairn/repo/wire"
)

const (
	maxPushedFiles = 2_000_000 // that differ between a branch's two tips
	maxMovedRefs   = 1000      // that exist already: each has a file to lock and replace
	// A first push with more files than this is a history moving in, and gets no event for each.
	maxFoundingEvents = 10_000
)

func errTooManyPushed() error {
	return Errorf(ErrTooLarge, "A push or import can change at most %d files of a branch. Send older commits first.", maxPushedFiles)
}

// Pusher is who pushes.
type Pusher struct {
	Name  string
	Admin bool // may rewrite or delete the default branch and tags
}

// Push is a push whose pack has arrived. Nothing of it is in the repository before Apply.
type Push struct {
	exchange *Exchange
	repo     *Repo
	pack     quarantine
	atomic   bool
	moves    []*refMove

	by    Pusher
	study *study
	bill  *bill // what it brings, if the tenant has ceilings

	pointers   map[lfs.Pointer]string // of the large files that it needs, with a path of each
	examinedAt uint64                 // the segment after which those were found
}

// refMove is one command of a push, with what is known of it before the turn.
type refMove struct {
	wire.Command
	branch  string // empty for a tag
	forward bool   // New has all the history of Old
	events  []Event
	// touched is the paths that the move changes. It is nil until another user's hold makes that matter.
	touched []string

	twin    error    // a lock is the better reason, if both apply
	refused error    // before the turn
	outcome error    // of the latest turn
	tried   *landing // from the latest turn that planned the move
	made    bool     // by a turn that then failed
}

// Receive reads the pack of a push into quarantine. The caller must Close the Push.
func (x *Exchange) Receive(r *Repo, request *wire.Push, pack io.Reader) (*Push, error) {
	p := &Push{exchange: x, repo: r, atomic: request.Atomic}
	named, moved := map[string]bool{}, 0
	for _, c := range request.Commands {
		if !c.Old.IsZero() {
			moved++
		}
		if moved > maxMovedRefs {
			return nil, Errorf(ErrTooLarge, "A push can move or delete at most %d branches and tags. Push fewer at a time.", maxMovedRefs)
		}
		if named[c.Name] {
			return nil, Errorf(ErrInvalid, "The push names %.200q twice.", c.Name)
		}
		m := &refMove{Command: c, refused: checkPushedName(c)}
		if branch, ok := strings.CutPrefix(c.Name, refs.Heads); ok {
			m.branch = branch
		}
		named[c.Name], p.moves = true, append(p.moves, m)
	}
	if request.HasPack() {
		if err := x.spool(&p.pack, pack); err != nil {
			p.Close()
			return nil, err
		}
	}
	return p, nil
}

func checkPushedName(c wire.Command) error {
	branch, isBranch := strings.CutPrefix(c.Name, refs.Heads)
	tag, isTag := strings.CutPrefix(c.Name, refs.Tags)
	switch {
	case !isBranch && !isTag:
		return Errorf(ErrInvalid, "Cairn keeps only branches and tags. Push to refs/heads/ or refs/tags/.")
	case !c.Old.IsZero(): // it has to be there already
		return nil
	case isBranch:
		return checkBranchName(branch)
	case len(tag) > maxBranchName || !refs.Valid(c.Name):
		return Errorf(ErrInvalid, "%.80q cannot be the name of a tag. Use up to %d bytes of UTF-8 that git check-ref-format allows.", tag, maxBranchName)
	}
	return nil
}

// Close frees the quarantine.
func (p *Push) Close() { p.pack.discard() }

// Apply checks the push and makes it durable. It returns, for each command, nil
// or why it was refused. An error stands for all of them.
func (p *Push) Apply(ctx context.Context, by Pusher) ([]error, error) {
	p.by = by
	defer func() {
		if p.study != nil && p.study.store != p.repo.objects {
			p.study.store.Close()
		}
	}()
	var blockedSince time.Time
	for {
		if err := p.examine(ctx); err != nil {
			return nil, err
		}
		// Later changes in the batch would need the push's objects, and must not see them if it is refused.
		err := p.repo.submit(ctx, &job{plan: p.plan, last: true})
		if blocked, ok := errors.AsType[blockedPush](err); ok {
			if blockedSince = cmp.Or(blockedSince, time.Now()); time.Since(blockedSince) > Deadline {
				return nil, errBlocked(blocked.by)
			}
			time.Sleep(maxRetryWait)
			continue
		} else if errors.Is(err, errUnexamined) {
			continue
		} else if err != nil {
			return nil, err
		}
		outcomes := make([]error, len(p.moves))
		for i, m := range p.moves {
			outcomes[i] = m.outcome
		}
		return outcomes, nil
	}
}
