package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/web/client"
)

// sources works out what goes where.
func (p *putting) sources(args []string) (sources []*source, err error) {
	if p.returning = len(args) == 1; p.returning {
		return p.homeward(args[0])
	}
	locals := args[:len(args)-1]
	if p.to, err = p.place(args[len(locals)]); err == nil {
		p.about, err = p.to.Describe(p.ctx)
	}
	if _, absent := os.Lstat(args[len(locals)]); absent == nil && client.Code(err) == client.NotFound {
		return nil, fmt.Errorf("the last argument says where the others go, as TENANT/REPO/PATH: %w", err)
	} else if err != nil {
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
		name, inside := filepath.Base(local), into || there.Type == client.Dir
		if s.info.IsDir() {
			// A copy of a folder never goes into that folder.
			_, isCopy := p.memory.recall(s.resolved).at(originOf(p.about, p.to))
			inside = into && !isCopy && name != "." && name != ".."
		}
		if s.to = p.to; inside {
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
	s.resolved, err = resolve(local)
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
	dir, rest := s.resolved, ""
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
	s := &source{typed: "-", resolved: f.Name(), to: p.to}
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
	return filepath.WalkDir(s.resolved, func(resolved string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		f := &departure{outcome: outcome{Path: s.to.path, Local: s.typed}, resolved: resolved}
		if resolved != s.resolved {
			f.under = strings.TrimPrefix(resolved[len(s.resolved):], "/")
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
			if inside, err := os.ReadDir(resolved); err != nil || len(inside) > 0 || f.Path == "" {
				return err
			}
		} else if !e.Type().IsRegular() {
			f.Action, f.Why = skipped, "it is a symlink or another special file."
		}
		s.items = append(s.items, f)
		return p.ctx.Err()
	})
}
