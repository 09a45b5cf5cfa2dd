package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

func (a *app) getCommand() *cobra.Command {
	cmd := a.command("get TENANT/REPO[/PATH] [LOCAL]", `Download a file or a whole folder

LOCAL is the name that it gets. If that ends in a slash, it goes into that folder;
"-" is standard output. Run it again to bring the copy up to date. A local file is
replaced only if you have not changed it since you got or put it.`, cobra.RangeArgs(1, 2), func(args []string) error {
		p, err := a.place(args[0])
		if err != nil {
			return err
		}
		return a.get(p, optional(args, 1))
	})
	return a.reading(a.withForce(cmd, "replace local files, even if you have changed them"))
}

// An arrival is a file that a get may write.
type arrival struct {
	outcome
	size int64
	// name is under the get's root, and before is what was there, or nil.
	name   string
	before fs.FileInfo
	// executable is the repository's bit, and modeChanged is set if the local file has yet to follow it.
	executable, modeChanged bool
}

// A getting is one get. All its writes go through root, which no name or symlink can lead out of.
type getting struct {
	*app
	memory memory
	about  client.Repository
	// from is as the user named it, and pinned is at the commit that is read.
	from, pinned place
	folder       bool
	dir          string
	root         *os.Root
}

func (a *app) get(from place, local string) error {
	pinned, found, err := a.pin(from)
	if err != nil {
		return err
	}
	if local == "-" {
		return a.print(pinned)
	}
	g := &getting{app: a, memory: a.openMemory(), from: from, pinned: pinned, folder: found.Type == client.Dir}
	if g.about, err = from.Describe(a.ctx); err != nil {
		return err
	}
	local = g.target(local)
	if g.dir, err = resolve(local); err != nil {
		return err
	}
	var nodes []node
	switch found.Type {
	case client.Dir:
		nodes, err = a.walk(pinned, func(string) bool { return true })
	case client.File:
		found.Name = filepath.Base(g.dir)
		g.dir, nodes = filepath.Dir(g.dir), []node{{found.Entry, found.Name}}
	default:
		err = usage("%s is a %s, and only files and folders can be got.", from, found.Type)
	}
	if err != nil {
		return err
	}
	if err := os.MkdirAll(g.dir, 0o777); err != nil {
		return err
	}
	if g.root, err = os.OpenRoot(g.dir); err != nil {
		return err
	}
	defer g.root.Close()
	return g.run(local, nodes)
}

// print writes a file to stdout.
func (a *app) print(p place) error {
	d, err := p.Open(a.ctx, p.path)
	if err != nil {
		return err
	}
	defer d.Close()
	_, err = io.Copy(os.Stdout, d)
	return err
}

// target returns the local name of what is got. It is made only of what the user typed.
func (g *getting) target(local string) string {
	name := path.Base(g.from.String())
	if local == "" {
		return name
	}
	info, err := os.Stat(local)
	into := strings.HasSuffix(local, "/") || slices.Contains([]string{".", ".."}, filepath.Base(local)) || !g.folder && err == nil && info.IsDir()
	if into && g.from.path != "" {
		return filepath.Join(local, name)
	}
	return local
}

func (g *getting) run(local string, nodes []node) error {
	var arrivals []*arrival
	var folders []string
	for _, n := range nodes {
		f := &arrival{outcome: outcome{Path: g.from.path, Local: local, ID: n.ID}, size: n.Size, name: n.Path, executable: n.Executable}
		if g.folder {
			f.Path, f.Local = g.from.child(n.Path).path, strings.TrimSuffix(local, "/")+"/"+n.Path
		}
		switch {
		case !usable(n.Name):
			f.Action, f.Why = skipped, "its name is not safe to use here."
		case n.Type == client.Dir:
			if info, err := g.root.Lstat(n.Path); err == nil && !info.IsDir() {
				return conflict("%s is in the way of a folder. Move it, and try again. Nothing was changed.", f.Local)
			}
			folders = append(folders, n.Path)
			continue
		case n.Type != client.File:
			f.Action, f.Why = skipped, "it is a "+n.Type+"."
		}
		arrivals = append(arrivals, f)
	}
	if err := each(g.ctx, arrivals, g.judge); err != nil {
		return err
	}
	var s summary
	var total int64
	for _, f := range arrivals {
		if s.Files = append(s.Files, f.outcome); f.moves() {
			total += f.size
		}
	}
	if err := s.refuse("Nothing was changed. Get it under another name, or replace yours with --force."); err != nil {
		return err
	}
	for _, folder := range folders {
		if err := g.root.MkdirAll(folder, 0o777); err != nil {
			return err
		}
	}
	if g.folder {
		g.memory.keep(record{Local: g.dir, Origins: []origin{originOf(g.about, g.from)}})
	}
	if err := g.receiveAll(slices.DeleteFunc(arrivals, func(f *arrival) bool { return !f.moves() }), total); err != nil {
		return err
	}
	return g.report(s)
}

func (g *getting) originOf(f *arrival, sha256 string) origin {
	o := originOf(g.about, g.from)
	o.Path, o.Version, o.SHA256, o.Executable = f.Path, f.ID, sha256, f.executable
	return o
}

// judge decides what to do about a file, by what is here.
func (g *getting) judge(ctx context.Context, f *arrival) (err error) {
	if f.Action != "" {
		return nil
	}
	f.before, err = g.root.Lstat(f.name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		f.Action = created
		return nil
	case err != nil:
		return err
	case !f.before.Mode().IsRegular():
		return conflict("%s is not a plain file, so it is not replaced. Move it, and try again. Nothing was changed.", f.Local)
	}
	local := filepath.Join(g.dir, f.name)
	here, err := digestFile(ctx, local, f.before, io.Discard)
	if err != nil {
		return err
	}
	known, now := g.memory.recall(local), g.originOf(f, here.sha256)
	last, seen := known.at(now)
	f.modeChanged = (!seen || f.executable != last.Executable) && f.executable != executable(f.before.Mode()) && !known.Modeless
	same := here.is(f.ID) || last.Version == f.ID && last.SHA256 == here.sha256
	switch {
	case same && f.modeChanged:
		f.Action = updated
	case last == now:
		f.Action = unchanged
	case same:
		f.Action = unchanged
		known.add(now)
		g.memory.keep(known)
	case g.force || slices.ContainsFunc(known.Origins, func(o origin) bool { return o.samePath(now) && o.SHA256 == here.sha256 }):
		f.Action = updated
	case g.folder && last.Version == f.ID:
		f.Action, f.Why = skipped, "you have changed it, and nobody else has."
	case seen && last.Version != f.ID:
		f.Action, f.Why = refused, "you have changed it, and so has someone else."
	case seen:
		f.Action, f.Why = refused, "you have changed it."
	default:
		f.Action, f.Why = refused, "it exists, with other content."
	}
	return nil
}
