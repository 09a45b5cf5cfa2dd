package deploy_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/gittest"
)

func TestRollingRestartFailsNoRequestAndLosesNoEvent(t *testing.T) {
	c := startNodes(t)
	r := c.AddRepo(t, "default", "loans")
	balanced := c.Admin.Via("http://" + startBalancer(t, c))

	editors, readers := make([]editor, 4), make([]reader, 3)
	var editing, reading errgroup.Group
	work, stopWork := context.WithCancel(t.Context())
	defer stopWork()
	for i := range editors {
		editing.Go(func() error { return editors[i].run(work, balanced, r, fmt.Sprint("file", i)) })
	}
	follow, stopFollowing := context.WithCancel(t.Context())
	defer stopFollowing()
	for i := range readers {
		reading.Go(func() error { return readers[i].run(follow, balanced, r) })
	}
	testcluster.Within(t, time.Minute, func(t *assert.CollectT) {
		for i := range readers {
			assert.NotZero(t, readers[i].position())
		}
	})

	for _, node := range c.Nodes {
		require.NoError(t, node.Restart())
		awaitTraffic(t, balanced, node)
	}
	stopWork()
	require.NoError(t, editing.Wait())

	var state struct{ Sequence int }
	balanced.Get(r.Path).Want(t, http.StatusOK).JSON(t, &state)
	assert.Eventually(t, func() bool {
		for i := range readers {
			if readers[i].position() < state.Sequence {
				return false
			}
		}
		return true
	}, testcluster.Patience(), 10*time.Millisecond, "a reader never got the last event")
	stopFollowing()
	require.NoError(t, reading.Wait())

	var acknowledged []string
	for _, e := range editors {
		acknowledged = append(acknowledged, e.commits...)
	}
	inGit := strings.Fields(gittest.Run(t, r.Dir, "rev-list", "--reverse", "main"))
	require.Equal(t, slices.Sorted(slices.Values(acknowledged)), slices.Sorted(slices.Values(inGit)))
	for i := range readers {
		assert.Greater(t, readers[i].connections, 1, "a restart must have ended the stream")
		assert.Equal(t, inGit, readers[i].commits)
	}
	t.Logf("%d saves, %d requests, %d events", len(inGit), 4*len(inGit), state.Sequence)
}

// editor locks, saves, reads back and unlocks one file, again and again.
type editor struct{ commits []string }

func (e *editor) run(ctx context.Context, client testcluster.Client, r testcluster.Repo, path string) error {
	var failed error
	// A body that cannot be rewound keeps Go's client from quietly sending a request again.
	send := func(c testcluster.Client, method, target, body string) testcluster.Response {
		answer := c.Do(method, target, bufio.NewReader(strings.NewReader(body)))
		if failed == nil && (answer.Err != nil || answer.Status >= http.StatusMultipleChoices) {
			failed = fmt.Errorf("%s", answer)
		}
		return answer
	}
	for saver := client; ctx.Err() == nil; {
		text := fmt.Sprint(path, " version ", len(e.commits))
		send(client, http.MethodPut, r.At("locks", path), "")
		saved := send(saver, http.MethodPut, r.File(path), text)
		read := send(client, http.MethodGet, r.File(path), "")
		send(client, http.MethodDelete, r.At("locks", path), "")
		if failed != nil {
			return failed
		}
		if read.Text() != text {
			return fmt.Errorf("saved %q, then read %q", text, read.Text())
		}
		var result struct{ Commit string }
		if err := json.Unmarshal(saved.Body, &result); err != nil {
			return err
		}
		e.commits, saver = append(e.commits, result.Commit), client.With("If-Match", saved.ETag())
	}
	return nil
}

// reader follows a repository as a browser does: when its stream ends, it resumes after the last event.
type reader struct {
	connections int
	commits     []string // of the file events
	last        atomic.Int64
}

func (rd *reader) position() int { return int(rd.last.Load()) }

func (rd *reader) run(ctx context.Context, client testcluster.Client, r testcluster.Repo) error {
	for {
		rd.connections++
		err := rd.readStream(ctx, client, r)
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return fmt.Errorf("the stream failed after event %d: %w", rd.position(), err)
		}
	}
}

func (rd *reader) readStream(ctx context.Context, client testcluster.Client, r testcluster.Repo) error {
	response, err := client.With("Last-Event-ID", strconv.Itoa(rd.position())).Open(ctx, http.MethodGet, r.Path+"/events", nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered %s", response.Status)
	}
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() {
		data, ok := strings.CutPrefix(lines.Text(), "data: ")
		if !ok {
			continue
		}
		var e testcluster.Event
		if err := json.Unmarshal([]byte(data), &e); err != nil {
			return err
		}
		if e.Sequence != rd.position()+1 {
			return fmt.Errorf("event %d came next", e.Sequence)
		}
		if e.Topic == repo.TopicFileCreate || e.Topic == repo.TopicFileUpdate {
			rd.commits = append(rd.commits, e.Commit)
		}
		rd.last.Add(1)
	}
	return lines.Err()
}
