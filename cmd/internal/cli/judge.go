package cli

import (
	"context"
	"fmt"
	"path"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/cairnrepo/cairn/web/client"
)

// survey notes what a ref has at the paths of some of a source's items, and returns what it has at the source's own.
func (p *putting) survey(s *source, ref string, items []*departure) (client.Entry, error) {
	at := s.to
	at.Ref = ref
	top, err := p.lookUp(at)
	if err != nil {
		return top, err
	}
	entries := map[string]client.Entry{"": top}
	if s.info.IsDir() && top.Type == client.Dir {
		wanted := map[string]bool{}
		for _, f := range items {
			for dir := path.Dir(norm.NFC.String(f.under)); dir != "." && !wanted[dir]; dir = path.Dir(dir) {
				wanted[dir] = true
			}
		}
		nodes, err := p.walk(at, func(dir string) bool { return wanted[norm.NFC.String(dir)] })
		if err != nil {
			return top, err
		}
		// As on the server, a name finds its other spelling only if its own is not there.
		for _, n := range nodes {
			entries[norm.NFC.String(n.Path)] = n.Entry
		}
		for _, n := range nodes {
			entries[n.Path] = n.Entry
		}
	}
	for _, f := range items {
		var ok bool
		if f.there, ok = entries[f.under]; !ok {
			f.there = entries[norm.NFC.String(f.under)]
		}
	}
	return top, nil
}

func (p *putting) judgeAll(sources []*source) error {
	if !p.about.Empty {
		top, err := p.to.Stat(p.ctx, "")
		if err != nil {
			return err
		}
		p.tip = top.Commit
	}
	return each(p.ctx, sources, func(_ context.Context, s *source) error {
		top, err := p.survey(s, p.tip, s.items)
		if err != nil {
			return err
		}
		modeless := s.modeless()
		for _, f := range s.items {
			if f.known.Modeless = f.known.Modeless || modeless; f.Action == "" {
				f.ID = f.there.ID
				p.judge(f, s.info.IsDir() && top.Type != "")
			}
		}
		return nil
	})
}

func (p *putting) originOf(f *departure) origin {
	o := originOf(p.about, p.to)
	o.Path, o.Version, o.SHA256 = f.Path, f.ID, f.content.sha256
	if o.Executable = executable(f.info.Mode()); f.known.Modeless {
		o.Executable = f.there.Executable
	}
	return o
}

// remember notes that a file has the content of its version.
func (p *putting) remember(f *departure) {
	if last, _ := f.known.at(p.originOf(f)); last != p.originOf(f) || f.known.Upload != nil {
		f.known.add(p.originOf(f))
		f.known.Upload = nil
		p.memory.keep(f.known)
	}
}

// judge decides what to do about a file. If it goes with a folder that is there, it is
// no change of the user's unless they have touched it.
func (p *putting) judge(f *departure, withFolder bool) {
	now := p.originOf(f)
	last, seen := f.known.at(now)
	f.executable = f.changedBit(last, seen)
	sameMode := f.executable == nil || *f.executable == f.there.Executable
	untouched := seen && last.SHA256 == f.content.sha256
	// On a branch that it has not been to, a file may be based on a version that came from another.
	based := last.Version == f.ID || !seen && slices.ContainsFunc(f.known.Origins, func(o origin) bool { return o.samePath(now) && o.Version == f.ID })
	absent, kind := f.there.Type == "", client.File
	if f.info.IsDir() {
		kind = client.Dir
	}
	switch {
	case !absent && f.there.Type != kind && untouched && withFolder:
		f.Action, f.Why = skipped, "you have not changed it, and it has been replaced in the repository."
	case !absent && f.there.Type != kind:
		f.Action, f.Why = refused, fmt.Sprintf("%s is a %s in the repository. Delete that first, or choose another name.", f.Path, f.there.Type)
	case f.info.IsDir() && !absent:
		f.Action = unchanged
	case !absent && (f.content.is(f.ID) || untouched && based) && (!sameMode || p.resend && f.ID != f.content.blob):
		f.Action, f.ifMatch = updated, f.ID
	case !absent && (f.content.is(f.ID) || untouched && based):
		f.Action = unchanged
		p.remember(f)
	case p.ifMatch != "":
		f.Action, f.ifMatch = updated, p.ifMatch
	case absent && (p.force || !seen || untouched && !withFolder && !p.returning):
		f.Action = created
	case p.force:
		f.Action, f.ifMatch = updated, client.AnyVersion
	case untouched && withFolder:
		f.Action, f.Why = skipped, "you have not changed it, and it has been changed or deleted in the repository."
	case seen && p.proposal != nil:
		f.Action, f.ifMatch = updated, last.Version
	case absent:
		f.Action, f.Why = refused, "it has been moved or deleted since you got it."
	case based:
		f.Action, f.ifMatch = updated, f.ID
	case seen:
		f.Action, f.Why = refused, fmt.Sprintf("it has been saved since you got it, as version %s.", f.ID)
	default:
		f.Action, f.Why = refused, fmt.Sprintf("%s exists, as version %s, and yours was not got from there.", f.Path, f.ID)
	}
}
