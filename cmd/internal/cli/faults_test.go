package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
	"github.com/cairnrepo/cairn/web/client"
)

// cutWriter passes on some bytes of an answer, and then calls cut.
type cutWriter struct {
	http.ResponseWriter
	left int
	cut  func()
}

func (w *cutWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *cutWriter) Write(p []byte) (int, error) {
	n, err := w.ResponseWriter.Write(p[:min(len(p), w.left)])
	if w.left -= n; n < len(p) {
		_ = http.NewResponseController(w).Flush()
		w.cut()
	}
	return n, err
}

func hangUp() { panic(http.ErrAbortHandler) }

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func isPartOfUpload(r *http.Request) bool {
	return r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/uploads/")
}

func TestAKilledUploadResumesThroughAnotherNode(t *testing.T) {
	s := newScene(t)
	const size = 40 << 20
	s.ana.Write("d/large", noise(1, size))
	s.ana.Write("d/small", "small")
	var parts atomic.Int32
	midway, killed := make(chan struct{}), make(chan struct{})
	first := through(t, func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter, tc.Client)) {
		if isPartOfUpload(r) && parts.Add(1) == 2 {
			r.Body = io.NopCloser(io.MultiReader(io.LimitReader(r.Body, 1<<20), readerFunc(func([]byte) (int, error) {
				close(midway)
				<-killed
				return 0, io.ErrUnexpectedEOF
			})))
		}
		pass(w, s.anaREST)
	})
	cmd := s.ana.Command("put", "d", s.FullName(), "--server", first)
	require.NoError(t, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err := <-ended:
		require.FailNow(t, "the upload ended by itself", "%v", err)
	case <-midway:
	}
	require.NoError(t, cmd.Process.Kill())
	require.Error(t, <-ended)
	close(killed)
	require.Empty(t, s.bob.Must("ls", s.FullName()))

	var sent atomic.Int64
	second := through(t, func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter, tc.Client)) {
		if isPartOfUpload(r) {
			sent.Add(r.ContentLength)
		}
		pass(w, s.anaREST.On(1))
	})
	s.bob.Must("lock", s.at("d/large"))
	s.ana.Run("put", "d", s.FullName(), "--server", second).Want(locked)
	s.bob.Must("unlock", s.at("d/large"))
	s.ana.Must("put", "d", s.FullName(), "--server", second)
	require.LessOrEqual(t, sent.Load(), int64(size-16<<20), "neither the kill nor the refusal cost what had arrived")
	require.True(t, s.stored("d/large") == noise(1, size))
	require.Equal(t, 1, s.commits())
}

func TestAnUploadOfOtherContentStartsAgain(t *testing.T) {
	s := newScene(t)
	s.bob.Must("lock", s.at("large"))
	s.ana.Write("large", noise(1, 9<<20))
	s.ana.Run("put", "large", s.FullName()).Want(locked)
	s.bob.Must("unlock", s.at("large"))
	s.ana.Write("large", noise(2, 9<<20))
	s.ana.Must("put", "large", s.FullName())
	require.True(t, s.stored("large") == noise(2, 9<<20))
}

func TestTransfersOutliveBrokenConnections(t *testing.T) {
	s := newScene(t)
	content := noise(3, 20<<20)
	var calls, parts, downloads atomic.Int32
	proxy := through(t, func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter, tc.Client)) {
		node := s.anaREST.On(int(calls.Add(1)))
		if strings.Contains(r.URL.Path, "/files/") {
			if downloads.Add(1) == 2 {
				s.bobREST.With("If-Match", "*").Put(s.File("large"), "replaced meanwhile")
			}
			w = &cutWriter{w, 6 << 20, hangUp}
		} else if isPartOfUpload(r) {
			switch parts.Add(1) {
			case 1:
				hangUp()
			case 2: // it arrives, and its answer is lost
				pass(httptest.NewRecorder(), node)
				hangUp()
			}
		}
		pass(w, node)
	})
	ana := s.ana.With("CAIRN_SERVER=" + proxy)
	ana.Write("large", content)
	ana.Must("put", "large", s.FullName())
	ana.Must("get", s.at("large"), "copy")
	require.True(t, ana.Read("copy") == content)
	require.EqualValues(t, 4, downloads.Load())
}

func TestADownloadIsWholeOrAbsent(t *testing.T) {
	s := newScene(t)
	s.save("a", "old")
	s.ana.Must("get", s.at("a"))
	s.save("a", noise(4, 1<<20))
	// during runs a get, and does something once half of the file has been sent.
	during := func(act func(*os.Process), resume bool) int {
		midway, acted := make(chan struct{}), make(chan struct{})
		proxy := through(t, func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter, tc.Client)) {
			if r.Header.Get("Range") == "" {
				w = &cutWriter{w, 1 << 19, func() { close(midway); <-acted; hangUp() }}
			} else if !resume {
				<-r.Context().Done()
			}
			pass(w, s.anaREST)
		})
		cmd := s.ana.Command("get", s.at("a"), "--server", proxy)
		require.NoError(t, cmd.Start())
		<-midway
		act(cmd.Process)
		close(acted)
		require.Error(t, cmd.Wait())
		return cmd.ProcessState.ExitCode()
	}
	require.Equal(t, 130, during(func(p *os.Process) { require.NoError(t, p.Signal(os.Interrupt)) }, false))
	require.Equal(t, map[string]string{"a": "old"}, contents(t, s.ana.Dir))

	require.Equal(t, conflicts, during(func(*os.Process) { s.ana.Write("a", "typed meanwhile") }, true))
	require.Equal(t, map[string]string{"a": "typed meanwhile"}, contents(t, s.ana.Dir))

	s.ana.Write("a", "old")
	during(func(p *os.Process) { require.NoError(t, p.Kill()) }, false)
	require.Equal(t, "old", s.ana.Read("a"))
}

func TestOneFileInTheWayCostsNoOtherItsDownload(t *testing.T) {
	s := newScene(t)
	s.save("docs/a", "theirs")
	s.save("docs/b", "second")
	proxy := through(t, func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter, tc.Client)) {
		if strings.HasSuffix(r.URL.Path, "/files/docs/a") {
			s.ana.Write("docs/a", "typed meanwhile")
		}
		pass(w, s.anaREST)
	})
	s.ana.Run("get", s.at("docs"), "--server", proxy).Want(conflicts, "was written during the download")
	require.Equal(t, map[string]string{"docs/": "", "docs/a": "typed meanwhile", "docs/b": "second"}, contents(t, s.ana.Dir))
}

func TestACommitWithoutAnAnswerIsNotRepeated(t *testing.T) {
	s := newScene(t)
	var posts atomic.Int32
	proxy := through(t, func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter, tc.Client)) {
		if r.Method == http.MethodPost {
			posts.Add(1)
			pass(httptest.NewRecorder(), s.anaREST)
			hangUp()
		}
		pass(w, s.anaREST)
	})
	s.ana.Write("a", "one")
	s.ana.Run("put", "a", s.FullName(), "--server", proxy).Want(unknown, "may or may not")
	require.EqualValues(t, 1, posts.Load())
	require.Equal(t, "1 unchanged.\n", s.ana.Must("put", "a", s.FullName()))

	down := through(t, func(w http.ResponseWriter, _ *http.Request, _ func(http.ResponseWriter, tc.Client)) {
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	s.ana.Run("ls", "--server", down).Want(unavailable)
}

func TestWatchResumesWithoutGaps(t *testing.T) {
	t.Parallel()
	s := sceneOn(t, tc.Start(t, tc.Options{}))
	var node atomic.Int32
	streaming := make(chan struct{})
	opened := sync.OnceFunc(func() { close(streaming) })
	proxy := through(t, func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter, tc.Client)) {
		if strings.HasSuffix(r.URL.Path, "/events") {
			opened()
			w = &cutWriter{w, 1500, hangUp} // in the middle of an event
		}
		pass(w, s.anaREST.On(int(node.Load())))
	})
	s.save("before", "")
	cmd := s.ana.Command("watch", s.at("d"), "--json", "-n", "20", "--position", "at.json", "--server", proxy)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	<-streaming
	lines := bufio.NewScanner(stdout)
	expect := func(from, to int) {
		for i := from; i < to; i++ {
			var e client.Event
			require.True(t, lines.Scan())
			require.NoError(t, json.Unmarshal(lines.Bytes(), &e))
			require.Equal(t, fmt.Sprint("d/", i), e.Path)
		}
	}
	save := func(from, to int) {
		for i := from; i < to; i++ {
			s.save(fmt.Sprint("d/", i), "", fmt.Sprint("dd/", i), "")
		}
	}
	save(0, 10)
	expect(0, 10)
	s.cluster.Nodes[0].Kill()
	save(10, 22)
	node.Store(1)
	expect(10, 20)
	require.NoError(t, cmd.Wait())

	ana := s.ana.With("CAIRN_SERVER=" + s.bobREST.URL())
	require.Regexp(t, `^\d+ .* bob\d+  file create  main  d/20\n.* d/21\n$`, ana.Must("watch", s.at("d"), "-n", "2", "--position", "at.json"))
	ana.Write("at.json", `{"epoch":"another","sequence":1}`)
	ana.Run("watch", s.FullName(), "--position", "at.json").Want(notFound, "Read its files again")
}
