package audit

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/disk"
)

// Filter selects entries. What is empty lets all pass.
type Filter struct {
	Kind                  Kind
	Action, Actor, Tenant string
	// Text is looked for in every field of text, whatever its case.
	Text string
	// Since is the first instant, and Until the one after the last.
	Since, Until time.Time
	// After is the Cursor of the entry to go on from.
	After string
}

// Cursor is an entry's place in its trail.
func (e Entry) Cursor() string { return e.Time.Format(time.RFC3339Nano) + "_" + e.ID }

func newestFirst(a, b Entry) int { return cmp.Or(b.Time.Compare(a.Time), strings.Compare(b.ID, a.ID)) }

func fold(text string) string { return strings.ToLower(norm.NFC.String(text)) }

// selection is a filter that has been checked.
type selection struct {
	Filter
	after Entry
}

func (f Filter) selection() (s selection, err error) {
	if f.Kind != "" && !slices.Contains(Kinds, f.Kind) {
		return s, repo.Errorf(repo.ErrInvalid, "%.40q is no kind of entry. Use one of %v.", f.Kind, Kinds)
	}
	s.Filter, s.Text = f, fold(f.Text)
	if f.After != "" {
		at, id, _ := strings.Cut(f.After, "_")
		if s.after.Time, err = time.Parse(time.RFC3339Nano, at); err != nil || id == "" {
			return s, repo.Errorf(repo.ErrInvalid, "The cursor is not one that Cairn gave. Pass on the last page's next, or start again without it.")
		}
		s.after.ID = id
	}
	return s, nil
}

func (s selection) hasDay(day string) bool {
	return (s.Since.IsZero() || day >= dayOf(s.Since)) && (s.Until.IsZero() || day <= dayOf(s.Until)) && (s.After == "" || day <= dayOf(s.after.Time))
}

func (s selection) has(e Entry) bool {
	is := func(wanted, value string) bool { return wanted == "" || strings.EqualFold(wanted, value) }
	return is(string(s.Kind), string(e.Kind)) && is(s.Action, e.Action) && is(s.Actor, e.Actor) && is(s.Tenant, e.Tenant) &&
		!e.Time.Before(s.Since) && (s.Until.IsZero() || e.Time.Before(s.Until)) && (s.After == "" || newestFirst(s.after, e) < 0) &&
		(s.Text == "" || strings.Contains(fold(strings.Join([]string{e.Action, e.Actor, e.Tenant, e.Target, e.Detail, e.Address}, "\n")), s.Text))
}

// Entries yields a trail's entries that pass a filter, newest first, up to a
// limit unless that is zero. It holds one day's in memory at most.
func (l *Log) Entries(ctx context.Context, trail string, f Filter, limit int) (iter.Seq2[Entry, error], error) {
	s, err := f.selection()
	if err != nil {
		return nil, err
	}
	days, err := l.days(trail)
	return func(yield func(Entry, error) bool) {
		count := 0
		for _, day := range slices.Backward(slices.Sorted(maps.Keys(days))) {
			if !s.hasDay(day) {
				continue
			}
			entries, err := s.read(ctx, days[day], limit)
			if err != nil {
				yield(Entry{}, err)
				return
			}
			for _, e := range entries {
				if count++; !yield(e, nil) || count == limit {
					return
				}
			}
		}
	}, err
}

// days lists a trail's files by their day.
func (l *Log) days(trail string) (map[string][]string, error) {
	for _, above := range []string{filepath.Dir(l.path), l.path} { // another node may just have made either
		if err := disk.Revalidate(above); err != nil && !disk.Gone(err) {
			return nil, err
		}
	}
	files, err := disk.List(l.Path(trail))
	if disk.Gone(err) {
		return nil, nil
	}
	days := map[string][]string{}
	for _, file := range files {
		day, _, _ := strings.Cut(file.Name(), ".")
		if _, err := time.Parse(time.DateOnly, day); err == nil {
			days[day] = append(days[day], filepath.Join(l.Path(trail), file.Name()))
		}
	}
	return days, err
}

func (s selection) read(ctx context.Context, paths []string, limit int) (found []Entry, err error) {
	tidy := func() {
		slices.SortFunc(found, newestFirst)
		if found = slices.CompactFunc(found, func(a, b Entry) bool { return a.ID == b.ID }); limit > 0 {
			found = found[:min(limit, len(found))]
		}
	}
	for _, path := range paths {
		err := eachLine(ctx, path, func(line []byte) {
			if e, ok := parseLine(line); ok && s.has(e) {
				if found = append(found, e); limit > 0 && len(found) > 4*limit {
					tidy()
				}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	tidy()
	return found, nil
}

// eachLine passes over a last line without an end, which is being written or was never acknowledged.
func eachLine(ctx context.Context, path string, do func(line []byte)) error {
	file, err := disk.Open(path)
	if disk.Gone(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	for lines := bufio.NewReaderSize(file, 64<<10); ctx.Err() == nil; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		do(line)
	}
	return context.Cause(ctx)
}
