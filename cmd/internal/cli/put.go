package cli

import (
	"context"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

func (a *app) putCommand() *cobra.Command {
	var ifMatch string
	var resend bool
	cmd := a.command("put LOCAL... [TENANT/REPO[/PATH]]", `Save files and whole folders, as one commit

The last argument is the name that they get. If it ends in a slash, they go into
that folder. With only one argument, it goes back to where you got it. "-" is
standard input. A file is replaced only if it is still the version that you got
or put. Nothing is deleted. An upload that was stopped resumes when run again.`, cobra.MinimumNArgs(1), func(args []string) error {
		return (&putting{app: a, memory: a.openMemory(), ifMatch: ifMatch, resend: resend}).run(args)
	})
	cmd.Flags().StringVar(&ifMatch, "if-match", "", "replace a file only if it has this `version`")
	cmd.Flags().BoolVar(&resend, "resend", false, "send unchanged large files too, which repairs those that are damaged or purged")
	return a.committing(a.withForce(cmd, "replace files, whoever has changed them"))
}

// A putting is one put.
type putting struct {
	*app
	memory  memory
	ifMatch string
	resend  bool
	about   client.Repository
	to      place
	tip     string // of that branch, when the files were judged
	// returning is set if the user did not say where it goes.
	returning bool
	// proposal is set if the files are to go to a new change request.
	proposal *client.Proposal
}

// A source is a file or folder that the user named, and all that is in it.
type source struct {
	// typed is the user's name for it, and resolved is where it is.
	typed, resolved string
	info            fs.FileInfo
	to              place
	items           []*departure
}

// A departure is a file, or an empty folder, that a put may save.
type departure struct {
	outcome
	// under is its path in its source, and resolved is where it is.
	under, resolved string
	info            fs.FileInfo
	content         digest
	known           record
	// there is what the repository has at its path.
	there   client.Entry
	ifMatch string
	// executable is set if the save is to change that bit.
	executable *bool
}

func (p *putting) run(args []string) error {
	sources, err := p.sources(args)
	if err != nil {
		return err
	}
	if args[0] == "-" {
		defer func() { _ = os.Remove(sources[0].resolved) }()
	}
	var all []*departure
	for _, s := range sources {
		if err := p.gather(s); err != nil {
			return err
		}
		all = append(all, s.items...)
	}
	if p.ifMatch != "" && (len(sources) > 1 || sources[0].info.IsDir() || p.force) {
		return usage("--if-match is for one file, and does not go with --force.")
	}
	if err := refuseRivals(all); err != nil {
		return err
	}
	if err := p.readAll(all); err != nil {
		return err
	}
	if err := p.judgeAll(sources); err != nil {
		return err
	}
	advice := "Nothing was saved. Get the other version under another name and merge it into yours; then put that file with --if-match VERSION. Or replace it with --force."
	if err := summarize(all, nil).refuse(advice); err != nil {
		return err
	}
	if p.proposal != nil {
		return p.propose(sources, all)
	}
	commits, err := p.save(sources, all)
	if err != nil {
		return err
	}
	for _, s := range sources {
		if s.info.IsDir() {
			known := p.memory.recall(s.resolved)
			known.add(originOf(p.about, s.to))
			p.memory.keep(known)
		}
	}
	return p.report(summarize(all, commits))
}

// refuseRivals fails if two files would get one path, where the later would replace the other.
func refuseRivals(all []*departure) error {
	at := make(map[string]*departure, len(all))
	for _, f := range all {
		if other := at[f.Path]; other != nil {
			return usage("%s and %s would both be saved as %s. Put one of them elsewhere.", other.Local, f.Local, f.Path)
		}
		at[f.Path] = f
	}
	return nil
}

func summarize(all []*departure, commits []string) summary {
	s := summary{Commits: commits}
	for _, f := range all {
		s.Files = append(s.Files, f.outcome)
	}
	return s
}

func (p *putting) readAll(all []*departure) error {
	files := slices.DeleteFunc(slices.Clone(all), func(f *departure) bool { return !f.info.Mode().IsRegular() })
	bar := newMeter("Reading", totalSize(files))
	defer bar.close()
	return each(p.ctx, files, func(ctx context.Context, f *departure) (err error) {
		f.known = p.memory.recall(f.resolved)
		f.content, err = digestFile(ctx, f.resolved, f.info, bar)
		return err
	})
}

func totalSize(files []*departure) (total int64) {
	for _, f := range files {
		total += f.content.size
	}
	return total
}
