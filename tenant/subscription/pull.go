package subscription

import (
	"cmp"
	"context"
	"crypto/hmac"
	"encoding/base64"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/watch"
)

// The bounds of a pull.
const (
	DefaultLimit = 1000
	MaxLimit     = 10_000
	MaxWait      = 5 * time.Minute
)

// A tenant with no more journals than this is read afresh for each pull.
const fewJournals = 32

// Request is a pull.
type Request struct {
	// Caller verifies who asks. It is called again after each wait, since their access may end.
	Caller func(context.Context) (*tenant.Caller, error)
	Wait   time.Duration
	Limit  int
}

// Messages are the answer to a pull. The cursor acknowledges them all.
type Messages struct {
	Messages []watch.Event `json:"messages"`
	Cursor   string        `json:"cursor"`
}

// findOwn is find for the calls that are only the owner's, who may read more than an admin.
func (s *Service) findOwn(ctx context.Context, caller *tenant.Caller, name Name) (record, *repo.Snapshot, error) {
	rec, ledger, err := s.find(ctx, caller, name)
	switch {
	case err != nil:
	case rec.webhook():
		err = repo.Errorf(repo.ErrConflict, "%q is a webhook, which Cairn pushes. To pull, make a subscription without a url.", rec.Name)
	case rec.Owner != caller.User().Name:
		err = repo.Errorf(repo.ErrForbidden, "Only %s, who owns %q, can pull and acknowledge. Make your own, or take it over.", rec.Owner, rec.Name)
	}
	return rec, ledger, err
}

// Pull returns the oldest events that are not acknowledged, as soon as there are any.
func (s *Service) Pull(ctx context.Context, name Name, ask Request) (_ Messages, err error) {
	r, began := s.newReader(name.Tenant), time.Now()
	admit := func() (err error) {
		if r.caller, err = ask.Caller(ctx); err == nil {
			r.rec, r.ledger, err = s.findOwn(ctx, r.caller, name)
		}
		return err
	}
	if err := admit(); err != nil {
		return Messages{}, err
	}
	waiting, cancel := context.WithTimeout(ctx, min(ask.Wait, MaxWait))
	defer cancel()
	for asOf := (time.Time{}); ; {
		if r.heads, err = s.cfg.Hub.Heads(ctx, name.Tenant, asOf); err == nil && asOf.IsZero() && len(r.heads.Journals) <= fewJournals {
			asOf = began
			continue
		}
		if err = cmp.Or(err, admit()); err != nil {
			return Messages{}, err
		}
		b, failure := r.scan(ctx, ask.Limit)
		if len(b.messages) == 0 && ask.Wait == 0 && asOf.IsZero() {
			asOf = began // its caller will take an empty answer to mean that it has caught up
			continue
		}
		if len(b.messages) == 0 && !errors.Is(failure, repo.ErrForbidden) && s.cfg.Hub.Await(waiting, r.heads) {
			continue
		}
		if r.writeOff(ctx); len(b.messages) == 0 && failure != nil {
			return Messages{}, failure
		}
		answer := Messages{make([]watch.Event, len(b.messages)), s.cursor(name, runOf(r.rec, r.ledger), b.ends)}
		for i := range b.messages {
			answer.Messages[i] = b.messages[i].Event
		}
		return answer, nil
	}
}

// Acknowledge moves a subscription past the messages that a cursor came with. Doing so again changes nothing.
func (s *Service) Acknowledge(ctx context.Context, caller *tenant.Caller, name Name, cursor string) error {
	rec, ledger, err := s.findOwn(ctx, caller, name)
	if err != nil {
		return err
	}
	run, ends, err := s.openCursor(name, cursor)
	if err != nil {
		return err
	}
	current := func(rec record) error {
		if run != runOf(rec, ledger) {
			return repo.Errorf(repo.ErrConflict, "The subscription was rewound, made anew or restored since that cursor. Pull again.")
		}
		return nil
	}
	news := slices.ContainsFunc(ends, func(end mark) bool { return end.sequence > rec.position(ledger.Entries(), end.journal) })
	if err := current(rec); err != nil || !news {
		return err
	}
	return s.update(ctx, name.Tenant, rec, func(tx *repo.Tx, rec *record) error {
		for _, end := range ends {
			rec.acknowledge(tx, end.journal, end.sequence)
		}
		return current(*rec)
	})
}

// runOf also changes with a restore, after which a sequence number may stand for another event.
func runOf(rec record, ledger *repo.Snapshot) string { return rec.Run + ledger.Epoch() }

// cursor writes RUN.JOURNAL.SEQUENCE.JOURNAL.SEQUENCE...~SEAL, for only the journals of one batch.
func (s *Service) cursor(name Name, run string, ends []mark) string {
	parts := []string{run}
	for _, end := range ends {
		parts = append(parts, end.journal, strconv.FormatUint(end.sequence, 10))
	}
	text := strings.Join(parts, ".")
	return text + "~" + s.seal(name, text)
}

func (s *Service) seal(name Name, text string) string {
	return base64.RawURLEncoding.EncodeToString(s.derive("cursor", name.Tenant, name.Name, text)[:15])
}

func (s *Service) openCursor(name Name, cursor string) (run string, ends []mark, err error) {
	text, seal, _ := strings.Cut(cursor, "~")
	if !hmac.Equal([]byte(seal), []byte(s.seal(name, text))) {
		return "", nil, repo.Errorf(repo.ErrInvalid, "The cursor is not one that this subscription gave. Send that of the last pull, unchanged.")
	}
	parts := strings.Split(text, ".")
	for pair := range slices.Chunk(parts[1:], 2) {
		sequence, _ := strconv.ParseUint(pair[1], 10, 64) // the seal vouches for it
		ends = append(ends, mark{pair[0], sequence})
	}
	return parts[0], ends, nil
}
