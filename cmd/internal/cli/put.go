package cli

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

func (a *app) putCommand() *cobra.Command {
	var ifMatch string
	cmd := a.command("put LOCAL... [TENANT/REPO[/PATH]]", `Save files and whole folders, as one commit

The last argument is the name that they get. If it ends in a slash, they go into
that folder. With only one argument, it goes back to where you got it. "-" is
standard input. A file is replaced only if it is still the version that you got
or put. Nothing is deleted. An upload that was stopped resumes when run again.`, cobra.MinimumNArgs(1), func(args []string) error {
		return (&putting{app: a, memory: a.openMemory(), ifMatch: ifMatch}).run(args)
	})
	cmd.Flags().StringVar(&ifMatch, "if-match", "", "replace a file only if it has this `version`")
	return a.committing(a.withForce(cmd, "replace files, whoever has changed them"))
}

// A putting is one put.
type putting struct {
	*app
	memory  memory
	ifMatch string
	about   client.Repository
	to      place
}

// A source is a file or folder that the user named, and all that is in it.
type source struct {
	// typed is the user's name for it, and real is where it is.
	typed, real string
	info        fs.FileInfo
	to          place
	items       []*departure
}

// A departure is a file, or an empty folder, that a put may save.
type departure struct {
	outcome
	// under is its path in its source, and real is where it is.
	under, real string
	info        fs.FileInfo
	content     digest
	known       record
	// there is what the repository has at its path.
	there   client.Entry
	ifMatch string
}

func (p *putting) run(args []string) error {
	sources, err := p.sources(args)
	if err != nil {
		return err
	}
	if args[0] == "-" {
		defer func() { _ = os.Remove(sources[0].real) }()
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
	commits, err := p.save(sources, all)
	if err != nil {
		return err
	}
	for _, s := range sources {
		if s.info.IsDir() {
			known := p.memory.recall(s.real)
			known.add(originOf(p.about, s.to))
			p.memory.keep(known)
		}
	}
	return p.report(summarize(all, commits))
}

func summarize(all []*departure, commits []string) summary {
	s := summary{Commits: commits}
	for _, f := range all {
		s.Files = append(s.Files, f.outcome)
	}
	return s
}

// sources works out what goes where.
func (p *putting) sources(args []string) (sources []*source, err error) {
	if len(args) == 1 {
		return p.homeward(args[0])
	}
	locals := args[:len(args)-1]
	if p.to, err = p.place(args[len(locals)]); err != nil {
		return nil, err
	}
	if p.about, err = p.to.Describe(p.ctx); err != nil {
		return nil, err
	}
	there, err := p.lookUp(p.to)
	if err != nil {
		return nil, err
	}
	into := p.to.slash || p.to.path == "" || len(locals) > 1
	if slices.Contains(locals, "-") {
		if into || there.Type == client.Dir {
			return nil, usage("Standard input goes alone, and needs a file's name: cairn put - TENANT/REPO/PATH")
		}
		return p.spool()
	}
	for _, local := range locals {
		s, err := p.source(local)
		if err != nil {
			return nil, err
		}
		name := filepath.Base(local)
		_, isCopy := p.memory.recall(s.real).at(originOf(p.about, p.to))
		if s.to = p.to; s.info.IsDir() && into && !isCopy && name != "." && name != ".." || !s.info.IsDir() && (into || there.Type == client.Dir) {
			s.to = p.to.child(name)
		}
		sources = append(sources, s)
	}
	return sources, nil
}

func (p *putting) source(local string) (s *source, err error) {
	s = &source{typed: local}
	if s.info, err = os.Stat(local); err != nil {
		return nil, err
	}
	if !s.info.IsDir() && !s.info.Mode().IsRegular() {
		return nil, usage("%s is not a plain file or folder. To save a stream, pipe it to: cairn put - TENANT/REPO/PATH", local)
	}
	s.real, err = resolve(local)
	return s, err
}

// homeward sends a file or folder back to where it came from. One that is new follows the folder that it is in.
func (p *putting) homeward(local string) ([]*source, error) {
	lost := usage("Say where it goes, since it was not got from this cluster: cairn put %s TENANT/REPO/PATH", local)
	if local == "-" {
		return nil, lost
	}
	s, err := p.source(local)
	if err != nil {
		return nil, err
	}
	dir, rest := s.real, ""
	for len(p.memory.recall(dir).Origins) == 0 {
		if dir == filepath.Dir(dir) {
			return nil, lost
		}
		dir, rest = filepath.Dir(dir), "/"+filepath.Base(dir)+rest
	}
	home := p.memory.recall(dir).Origins[0]
	if p.ref == "" {
		p.ref = home.Ref
	}
	if p.to, err = p.place(strings.TrimSuffix(home.Repo+"/"+home.Path, "/") + rest); err != nil {
		return nil, err
	}
	if p.about, err = p.to.Describe(p.ctx); err != nil {
		return nil, err
	} else if p.about.ID != home.RepoID {
		return nil, lost
	}
	s.to = p.to
	return []*source{s}, nil
}

// spool keeps standard input in a file, so that it has a size and can be sent again.
func (p *putting) spool() ([]*source, error) {
	f, err := os.CreateTemp("", "cairn-put-")
	if err != nil {
		return nil, err
	}
	defer f.Close()
	s := &source{typed: "-", real: f.Name(), to: p.to}
	err = p.interruptibly(func() error {
		_, err := io.Copy(f, os.Stdin)
		return err
	})
	if err == nil {
		s.info, err = f.Stat()
	}
	if p.memory.dir = ""; err != nil { // there is nothing to remember it by
		_ = os.Remove(f.Name())
	}
	return []*source{s}, err
}

// gather finds the files and empty folders of a source. It follows no symlink.
func (p *putting) gather(s *source) error {
	return filepath.WalkDir(s.real, func(real string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		f := &departure{outcome: outcome{Path: s.to.path, Local: s.typed}, real: real}
		if real != s.real {
			f.under = strings.TrimPrefix(real[len(s.real):], "/")
			f.Path, f.Local = s.to.child(f.under).path, filepath.Join(s.typed, f.under)
			if e.Name() == ".git" && e.IsDir() {
				return fs.SkipDir
			} else if e.Name() == ".git" || isPart(e.Name()) {
				return nil
			}
		}
		if f.info, err = e.Info(); err != nil {
			return err
		}
		if e.IsDir() {
			if inside, err := os.ReadDir(real); err != nil || len(inside) > 0 || f.Path == "" {
				return err
			}
		} else if !e.Type().IsRegular() {
			f.Action, f.Why = skipped, "it is a symlink or another special file."
		}
		s.items = append(s.items, f)
		return p.ctx.Err()
	})
}

func (p *putting) readAll(all []*departure) error {
	files := slices.DeleteFunc(slices.Clone(all), func(f *departure) bool { return !f.info.Mode().IsRegular() })
	bar := newMeter("Reading", totalSize(files))
	defer bar.close()
	return each(p.ctx, files, func(ctx context.Context, f *departure) (err error) {
		f.known = p.memory.recall(f.real)
		f.content, err = digestFile(ctx, f.real, f.info, bar)
		return err
	})
}

func totalSize(files []*departure) (total int64) {
	for _, f := range files {
		total += f.content.size
	}
	return total
}
