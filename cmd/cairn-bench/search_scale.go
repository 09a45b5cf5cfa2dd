package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
)

// filesPerRepo is the size of each of many repositories.
const filesPerRepo = 10

// alone runs work on a Cairn of its own, which it then removes.
func (t *trial) alone(ctx context.Context, work func(own *trial, s *cairn) error) error {
	return t.apart(ctx, func(own *trial, _ string) error { return work(own, own.system.(*cairn)) })
}

// apart is alone for the trial's system, whichever it is.
func (t *trial) apart(ctx context.Context, work func(own *trial, dir string) error) error {
	dir := filepath.Join(t.scratch, t.workload)
	s, own := newSystem(t.subject, t.options, dir), *t
	watching := *t.bench
	watching.running = []system{s}
	own.bench, own.system = &watching, s
	_, err := s.start(ctx)
	if err == nil {
		err = work(&own, dir)
	}
	return errors.Join(err, s.stop(), removeTree(dir))
}

// searchManyFiles indexes one large repository, and searches it.
func searchManyFiles(ctx context.Context, t *trial) error {
	return t.alone(ctx, func(t *trial, s *cairn) error {
		large := &seed{gitDir: filepath.Join(s.dir, "large.git")}
		if err := multiply(ctx, t.seed.gitDir, large.gitDir, t.indexFiles); err != nil {
			return err
		}
		peak := watchMemory(s.nodes[0].PID())
		took, err := s.load(ctx, large)
		if err != nil {
			return err
		}
		t.record(measure{Name: "files"}, float64(t.indexFiles))
		t.record(measure{Name: "until all is searchable", Unit: "s", Better: lower}, took.Seconds())
		t.settle(ctx) // until merging has ended
		t.recordPeak("peak memory in indexing", peak)
		err = searches(ctx, t)
		t.recordPeak("peak memory with searches, which map the index", peak)
		return err
	})
}

// multiply makes a repository of count files, out of copies of another's. Each
// copy has a line of its own, because an index reads equal files only once.
func multiply(ctx context.Context, from, to string, count int) error {
	listing, err := git(ctx, from, "ls-tree", "-r", "-z", "main")
	if err != nil {
		return err
	}
	var ids, paths []string
	for entry := range strings.SplitSeq(string(listing), "\x00") {
		if about, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(about, "100") && !strings.Contains(path, "\n") {
			ids, paths = append(ids, strings.Fields(about)[2]), append(paths, path)
		}
	}
	if _, err := git(ctx, to, "init", "--bare", "--initial-branch=main"); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reader := exec.CommandContext(ctx, "git", "--git-dir="+from, "cat-file", "--batch=%(objectsize)")
	writer := exec.CommandContext(ctx, "git", "--git-dir="+to, "-c", "pack.compression=1", "fast-import", "--quiet", "--depth=0")
	reader.Stdin = strings.NewReader(strings.Repeat(strings.Join(ids, "\n")+"\n", count/len(ids)+1))
	blobs, readErr := reader.StdoutPipe()
	stream, writeErr := writer.StdinPipe()
	if err := errors.Join(readErr, writeErr, reader.Start(), writer.Start()); err != nil {
		return err
	}
	err = errors.Join(writeCopies(bufio.NewWriter(stream), bufio.NewReader(blobs), paths, count), stream.Close(), writer.Wait())
	cancel()
	_ = reader.Wait() // It is ended before its last copy is through.
	return err
}

// writeCopies turns what git cat-file says into one commit for git fast-import.
func writeCopies(stream *bufio.Writer, blobs *bufio.Reader, paths []string, count int) error {
	// A write's error shows when the stream is flushed.
	_, _ = stream.WriteString("commit refs/heads/main\ncommitter Bench <bench@example.com> 0 +0000\ndata 0\n")
	for i := range count {
		var size int64
		if _, err := fmt.Fscanln(blobs, &size); err != nil {
			return err
		}
		own := fmt.Sprintf("copy%d\n", i)
		_, _ = fmt.Fprintf(stream, "M 100644 inline %d/%s\ndata %d\n", i/len(paths), paths[i%len(paths)], size+1+int64(len(own)))
		if _, err := io.CopyN(stream, blobs, size+1); err != nil {
			return err
		}
		_, _ = stream.WriteString(own)
	}
	return stream.Flush()
}

// searchManyRepos deals the seed's small files out to repositories, and searches all at once.
func searchManyRepos(ctx context.Context, t *trial) error {
	return t.alone(ctx, func(t *trial, s *cairn) error {
		c := newClient(s.nodes[0].URL)
		defer c.close()
		each := max(filesPerRepo, len(t.seed.files)/t.indexRepos+1) // so that every word is somewhere
		for i := range t.indexRepos {
			var changes []map[string]any
			for j := range each {
				f := t.seed.files[(i*each+j)%len(t.seed.files)]
				changes = append(changes, map[string]any{"op": "put", "path": fmt.Sprint(j, "/", f.path), "content_base64": f.content})
			}
			if err := s.createRepo(c, strings.TrimSuffix(fmt.Sprint(repoName, "-", i), "-0"), changes); err != nil {
				return err
			}
		}
		search := func(c *client, word string) (complete bool, err error) {
			body, err := c.do(http.MethodGet, "/api/v1/search?q="+url.QueryEscape(word), nil, s.auth)
			if complete = !bytes.Contains(body, []byte(`"behind":true`)); err == nil && complete && !bytes.Contains(body, []byte(`"path":`)) {
				err = fmt.Errorf("%q is in the seed and was not found", word)
			}
			return complete, cmp.Or(err, ctx.Err())
		}
		t.record(measure{Name: "repositories"}, float64(t.indexRepos))
		for complete := len(t.seed.words) == 0; !complete; {
			var err error
			if complete, err = search(c, t.seed.words[0]); err != nil {
				return err
			}
		}
		return cycle(ctx, t, 1, t.seed.words, func(c *client, word string) error {
			complete, err := search(c, word)
			if err == nil && !complete {
				err = fmt.Errorf("the search for %q was behind", word)
			}
			return err
		})
	})
}

func (s *cairn) createRepo(c *client, name string, changes []map[string]any) error {
	commit, err := json.Marshal(map[string]any{"message": "Fill", "changes": changes})
	if err == nil {
		_, err = c.do(http.MethodPost, "/api/v1/repos/default", fmt.Appendf(nil, `{"name":%q}`, name), s.auth, jsonType)
	}
	if err == nil {
		_, err = c.do(http.MethodPost, "/api/v1/repos/default/"+name+"/commits", commit, s.auth, jsonType)
	}
	return err
}
