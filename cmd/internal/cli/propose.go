package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

func (a *app) proposeCommand() *cobra.Command {
	var p client.Proposal
	return proposing(a.command("propose LOCAL... [TENANT/REPO[/PATH]] -t TITLE", `Save files on a new branch, and ask for it to be merged

The arguments are those of put. Files that others have locked, or have saved
since you got them, can be proposed.`, cobra.MinimumNArgs(1), func(args []string) error {
		a.ref = p.Target
		return (&putting{app: a, memory: a.openMemory(), proposal: &p}).run(args)
	}), &p)
}

// propose opens a request with the files that a put would save.
func (p *putting) propose(sources []*source, all []*departure) error {
	files := slices.DeleteFunc(slices.Clone(all), func(f *departure) bool { return !f.moves() })
	batches := pack(files)
	if len(batches) == 0 {
		return usage("There is nothing to propose: no file has changed.")
	} else if len(batches) > 1 {
		return usage("That is too much for one commit. Put it on a branch, and use: cairn requests add")
	}
	bar := newMeter("Uploading", totalSize(files))
	changes, err := p.changesOf(batches[0], bar)
	if bar.close(); err != nil {
		return err
	}
	p.proposal.Target = p.to.Ref
	q, err := p.to.Propose(p.ctx, *p.proposal, changes...)
	if err != nil {
		return err
	}
	// The files are now a copy of the new branch too, so a put to it amends the request.
	for _, f := range all {
		if last, seen := f.known.at(p.originOf(f)); seen {
			last.Ref = q.Source
			f.known.add(last)
			p.memory.keep(f.known)
		}
	}
	p.to.Ref = q.Source
	if err := p.learnVersions(sources, batches[0], q.Commit); err != nil {
		p.memory.warn(err)
	}
	return p.opened(q, nil)
}
