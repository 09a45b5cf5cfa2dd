package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
)

const (
	floorFilesNote = "For a large file, the floor writes the body to a file and flushes it, with the SHA-256 that LFS asks for beside that, " +
		"and sends it back by sendfile, unchecked. It replays events in the same way."
	floorGitNote    = "For a clone and a push, the floor is stock git on a bare repository on the same disk, with flushes on."
	floorEventsNote = "For an event, the floor is the time from an empty request until the line that it causes comes on an open stream."

	keptFiles = "/kept/"
	floorBell = "/bell"
)

// serveOther answers the calls that are not a node's small ones, and reports whether it was one of those.
func (s *floorServer) serveOther(w http.ResponseWriter, r *http.Request) (bool, error) {
	switch at := r.URL.Path; {
	case at == floorBell && r.Method == http.MethodGet:
		for http.NewResponseController(w).Flush() == nil {
			select {
			case <-s.bell:
				_, _ = io.WriteString(w, "data: rung\n") // the flush notices a failure
			case <-r.Context().Done():
				return true, nil
			}
		}
	case at == floorBell:
		s.bell <- struct{}{}
	case strings.HasSuffix(at, "/objects/batch"):
		href := lfsAction{Href: "http://" + r.Host + keptFiles + "object"}
		return true, json.NewEncoder(w).Encode(map[string]any{"objects": []any{map[string]any{"actions": map[string]any{"upload": href, "download": href}}}})
	case !strings.HasPrefix(at, keptFiles) && !strings.Contains(at, transferPrefix):
		return false, nil
	case r.Method == http.MethodGet:
		http.ServeFile(w, r, "packs/"+path.Base(at))
	default:
		return true, disk.Stream("packs/"+path.Base(at), func(f io.Writer) error { return keepBody(f, r.Body, path.Base(at) == "object") })
	}
	return true, nil
}

// keepBody hashes one buffer while it writes the same.
func keepBody(f io.Writer, body io.Reader, hashed bool) (err error) {
	sum, buffer, done := sha256.New(), make([]byte, 1<<20), make(chan struct{})
	for n := len(buffer); n == len(buffer) && err == nil; <-done {
		n, _ = io.ReadFull(body, buffer) // the download is compared
		go func() {
			if hashed {
				sum.Write(buffer[:n])
			}
			done <- struct{}{}
		}()
		_, err = f.Write(buffer[:n])
	}
	return err
}

func noting(note string, run func(context.Context, *trial) error) func(context.Context, *trial) error {
	return func(ctx context.Context, t *trial) error {
		t.note("%s", note)
		return run(ctx, t)
	}
}

// bareGit is a copy of Cairn's repository that stock git serves by itself.
type bareGit struct{ *cairn }

func onBareGit(run func(context.Context, *trial) error) func(context.Context, *trial) error {
	return noting(floorGitNote, func(ctx context.Context, t *trial) error {
		copied := *t.system.(*floor).cairn
		dir := filepath.Join(t.scratch, "floor.git")
		defer func() { _ = os.RemoveAll(dir) }() // or else it goes with the scratch folder
		if _, err := command(ctx, plainGit(), "git", "clone", "-q", "--bare", "--no-local", "--config=core.fsync=all", string(copied.gitArchive), dir); err != nil {
			return err
		}
		copied.gitArchive = gitArchive(dir)
		t.system = bareGit{&copied}
		return run(ctx, t)
	})
}

func floorEvents(ctx context.Context, t *trial) error {
	clients, disconnect, err := t.connect(ctx, 2, 1)
	if err != nil {
		return err
	}
	defer disconnect()
	auth := t.system.(*floor).auth
	stream, err := openStream(clients[1], floorBell, auth)
	if err != nil {
		return err
	}
	t.runLoad(ctx, []worker{{clients[0], func() error {
		began := time.Now()
		_, err := clients[0].do(http.MethodPost, floorBell, nil, auth)
		if err == nil {
			_, err = stream.ReadSlice('\n')
		}
		clients[0].waited = time.Since(began)
		return err
	}}}, nil)
	return nil
}

// floorReplays gives the floor the bytes of Cairn's replay, and reads them back.
func floorReplays(ctx context.Context, t *trial) error {
	s := t.system.(*floor)
	node, c := newClient(s.nodes[0].URL), newClient(s.url)
	defer node.close()
	defer c.close()
	t.system = s.cairn
	total, err := t.fillJournal(ctx, node)
	if err != nil {
		return err
	}
	var sent bytes.Buffer
	stream, err := s.stream(node, "?after=0")
	if err == nil {
		err = checkNumbers(bufio.NewReader(io.TeeReader(stream, &sent)), total)
	}
	if err == nil {
		_, err = c.do(http.MethodPut, keptFiles+"events", sent.Bytes(), s.auth)
	}
	began := time.Now()
	if err = errors.Join(err, replay(c, path.Clean(keptFiles), s.auth, total)); err != nil {
		return fmt.Errorf("replay from the floor: %w", err)
	}
	t.record(rate, float64(total)/time.Since(began).Seconds())
	return nil
}
