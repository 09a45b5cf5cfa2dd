package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/cmd/internal/nodeproc"
	"github.com/cairnrepo/cairn/repo/disk"
)

const (
	smallFolder = 10
	// A copy that goes file by file takes at most this many.
	oneByOne = 300
)

// An input is what the tour of the doors works on: a folder, in a work tree and as a ZIP, and one file.
type input struct {
	size      string
	tree      workTree
	files     int
	samples   []file
	file, zip []byte
}

// A visit is one tour with one input, in repositories of its own.
type visit struct {
	*input
	*trial
	ctx  context.Context
	node *cairn
	c    *client
	// names are what $NAME stands for in a step.
	names map[string]string
	// said is the last answer or output.
	said []byte
}

// doors times every step of the tour on a node of its own, once with the large input, and for the duration with the small one.
func doors(ctx context.Context, t *trial) (err error) {
	dir := filepath.Join(t.scratch, "doors")
	node := newCairn(t.binary, dir)
	node.args = []string{"--allow-import-from", filepath.Join(dir, "outside")}
	if node.binary == "" {
		node.binary, err = nodeproc.Build()
	}
	if err = errors.Join(err, os.MkdirAll(node.args[1], 0o700)); err == nil {
		_, err = node.start(ctx)
	}
	if err != nil {
		return err
	}
	t.running = append(t.running, node)
	defer func() {
		t.running = t.running[:len(t.running)-1]
		err = errors.Join(err, node.stop(), os.RemoveAll(dir))
	}()

	times := map[[3]string][]time.Duration{}
	for _, size := range []string{"small", "large"} {
		in, err := t.newInput(ctx, size, node)
		for round, began := 0, time.Now(); err == nil && (round == 0 || size == "small" && time.Since(began) < t.duration); round++ {
			err = t.tour(ctx, node, in, fmt.Sprint(size, round), func(s step, system string, took time.Duration) {
				key := [3]string{s.name(), size, system}
				times[key] = append(times[key], took)
			})
		}
		if err != nil {
			return fmt.Errorf("with the %s input: %w", size, err)
		}
		t.note("In doors, the %s input is a folder of %d files, %d of which are copied one by one, and a file of %d bytes.", size, in.files, len(in.samples), len(in.file))
	}
	for _, s := range tour {
		for _, size := range []string{"small", "large"} {
			for _, system := range t.systems {
				if took := times[[3]string{s.name(), size, system}]; took != nil {
					t.report.add(t.workload, measure{Name: s.name() + ", " + size, Unit: "ms", Better: lower}, system, millis(percentile(took, 50)))
				}
			}
		}
	}
	t.note(doorsFloorNote)
	return nil
}

// newInput commits the seed, or a few of its files, as the folder "tree". The large file is the start of the seed's tar.
func (t *trial) newInput(ctx context.Context, size string, node *cairn) (in *input, err error) {
	_, auth := node.remote()
	in = &input{size: size, tree: workTree{dir: filepath.Join(node.dir, "outside", size), auth: auth}, samples: spread(t.seed.files, oneByOne)}
	run := func(args ...string) (out []byte) {
		if err == nil {
			out, err = in.tree.git(ctx, args...)
		}
		return out
	}
	err = os.Mkdir(in.tree.dir, 0o700)
	run("init", "-q", "--template=", "--initial-branch=main")
	if size == "small" {
		in.samples, in.file = spread(in.samples, smallFolder), in.samples[0].content
		for i, f := range in.samples {
			err = errors.Join(err, writeUnder(in.tree.dir, fmt.Sprint("tree/", i, filepath.Ext(f.path)), f.content))
		}
		run("add", "--force", "tree")
	} else {
		run("fetch", "-q", t.seed.gitDir, "main")
		run("read-tree", "--prefix=tree/", "-u", "FETCH_HEAD")
		in.file = run("archive", "FETCH_HEAD")
		in.file = in.file[:min(len(in.file), t.largeMiB<<20)]
	}
	run("commit", "-q", "-m", "Import")
	in.zip = run("archive", "--format=zip", "-1", "HEAD:tree")
	return in, cmp.Or(err, os.WriteFile(filepath.Join(in.tree.dir, "file"), in.file, 0o600),
		filepath.WalkDir(filepath.Join(in.tree.dir, "tree"), func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				in.files++
			}
			return err
		}))
}

func (t *trial) tour(ctx context.Context, node *cairn, in *input, name string, timed func(s step, system string, took time.Duration)) error {
	url, out := node.nodes[0].URL, filepath.Join(node.dir, "outside", name)
	v := &visit{input: in, trial: t, ctx: ctx, node: node, c: newClient(url), names: map[string]string{
		"N": name, "R": "/api/v1/repos/default/" + name, "DAV": "/dav/default/" + name, "GIT": url + "/git/default/" + name + ".git",
		"IN": in.tree.dir, "OUT": out, "DATA": node.storage(),
	}}
	defer v.c.close()
	defer disk.Discard(out)
	if err := os.Mkdir(out, 0o700); err != nil {
		return err
	}
	for _, s := range tour {
		for i, do := range []action{s.do, s.floor} {
			if do == nil {
				continue
			}
			began := time.Now()
			if err := do(v); err != nil {
				return fmt.Errorf("%s: %w", s.name(), err)
			}
			if s.feature != "" {
				timed(s, []string{cairnName, floorName}[i], time.Since(began))
			}
		}
	}
	return nil
}

func (v *visit) expand(text string) string {
	return os.Expand(text, func(name string) string { return v.names[name] })
}

// An action is part of a step.
type action func(*visit) error

func all(actions ...action) action {
	return func(v *visit) error {
		for _, do := range actions {
			if err := do(v); err != nil {
				return err
			}
		}
		return nil
	}
}

// ask sends "METHOD TARGET BODY". The bodies @file and @zip are the input's.
func ask(request string, headers ...string) action {
	return func(v *visit) (err error) {
		parts := append(strings.SplitN(v.expand(request), " ", 3), "")
		body, named := map[string][]byte{"@file": v.file, "@zip": v.zip}[parts[2]]
		if !named {
			body = []byte(parts[2])
		}
		sent := []string{v.tree.auth}
		for _, header := range headers {
			sent = append(sent, v.expand(header))
		}
		v.said, err = v.c.do(parts[0], parts[1], body, sent...)
		return err
	}
}

// shell runs git, in the input's work tree, or cairn.
func shell(line string) action {
	return func(v *visit) (err error) {
		args := strings.Fields(line)
		for i := range args {
			args[i] = v.expand(args[i])
		}
		if args[0] == "git" {
			v.said, err = v.tree.git(v.ctx, args[1:]...)
			return err
		}
		env := []string{"CAIRN_SERVER=" + v.node.nodes[0].URL, "CAIRN_TOKEN=" + v.node.token, v.expand("XDG_STATE_HOME=$OUT/state"), v.expand("XDG_CONFIG_HOME=$OUT/config")}
		v.said, err = command(v.ctx, env, v.node.binary, args[1:]...)
		return err
	}
}

// shows checks that the last answer has a text.
func shows(text string) action {
	return func(v *visit) error {
		if text := v.expand(text); !bytes.Contains(v.said, []byte(text)) {
			return fmt.Errorf("%q is not in the answer %.200q", text, v.said)
		}
		return nil
	}
}

// keep names the first value of a field in the last answer.
func keep(name, field string) action {
	return func(v *visit) error {
		_, rest, _ := bytes.Cut(v.said, []byte(`"`+field+`":`))
		end := bytes.IndexAny(rest, ",}")
		if end < 0 {
			return fmt.Errorf("%q is not in the answer %.200q", field, v.said)
		}
		v.names[name] = string(bytes.Trim(rest[:end], `"`))
		return nil
	}
}

// whileShown repeats an action while its answer has a text.
func whileShown(text string, do action) action {
	return func(v *visit) error {
		for began := time.Now(); time.Since(began) < indexTimeout; time.Sleep(max(time.Millisecond, time.Since(began)/50)) {
			if err := cmp.Or(do(v), v.ctx.Err()); err != nil || shows(text)(v) != nil {
				return err
			}
		}
		return fmt.Errorf("the answer still has %s after %s", text, indexTimeout)
	}
}

// atRest waits for the indexing and upkeep that a large input causes.
func atRest(v *visit) error {
	if len(v.file) > 1<<20 {
		v.settle(v.ctx)
	}
	return nil
}

func isTheFile(v *visit) error {
	if !bytes.Equal(v.said, v.file) {
		return errors.New("the file came back with other content")
	}
	return nil
}

func writeUnder(dir, path string, content []byte) error {
	name := filepath.Join(dir, path)
	return errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, content, 0o600))
}
