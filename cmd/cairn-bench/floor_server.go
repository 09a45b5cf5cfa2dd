package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/web/gather"
)

const (
	// floorOfVariable makes this program the floor of the node whose address it holds.
	floorOfVariable = "CAIRN_BENCH_FLOOR_OF"
	// newFileSuffix ends the path of a lock that the floor is to keep in a new file.
	newFileSuffix = ".new-file"

	// The sizes of a lock's record, of the index of a small pack, and of a ref.
	recordBytes, indexBytes, refBytes = 512, 1212, 41
)

// serveIfFloor does not return in a floor's process. That works in its current
// folder, listens on descriptor 3, and ends when its input does.
func serveIfFloor() {
	node := os.Getenv(floorOfVariable)
	if node == "" {
		return
	}
	listener, err := net.FileListener(os.NewFile(3, "listener"))
	s := &floorServer{node: node, bell: make(chan struct{})}
	if err = errors.Join(err, s.prepare()); err != nil {
		log.Fatal(err)
	}
	go func() { log.Fatal(gather.Serve(&http.Server{Handler: s}, listener)) }() //nolint:gosec // a time limit would raise the floor
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(0)
}

type floorServer struct {
	node    string
	answers sync.Map // by the request's target
	record  *os.File
	names   atomic.Uint64
	bell    chan struct{}
}

type floorAnswer struct {
	body   []byte
	length []string
}

var floorType = []string{"application/octet-stream"}

func (s *floorServer) prepare() (err error) {
	disk.Spread(".") // as a node does for its staging folders
	for _, dir := range []string{"stage", "journal", "packs", "refs"} {
		err = errors.Join(err, disk.Mkdir(dir))
	}
	if err = errors.Join(err, disk.Write("record", make([]byte, recordBytes))); err == nil {
		s.record, err = os.OpenFile("record", os.O_WRONLY, 0)
	}
	return err
}

func (s *floorServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	served, err := s.serveOther(w, r)
	switch {
	case served:
	case r.Method == http.MethodGet:
		err = s.answer(w, r)
	case !strings.HasPrefix(r.URL.Path, cairnRepo+"/locks/"):
		err = s.save(r.Body)
	case strings.HasSuffix(r.URL.Path, newFileSuffix):
		err = s.lockInNewFile()
	default:
		if _, err = s.record.WriteAt(make([]byte, recordBytes), 0); err == nil {
			err = flushData(s.record)
		}
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

// answer asks the node the first time that it gets a target, which is before the clock runs.
func (s *floorServer) answer(w http.ResponseWriter, r *http.Request) error {
	known, ok := s.answers.Load(r.RequestURI)
	if !ok {
		c := newClient(s.node)
		defer c.close()
		body, err := c.do(http.MethodGet, r.RequestURI, nil, "Authorization: "+r.Header.Get("Authorization"))
		if err != nil {
			return err
		}
		known = &floorAnswer{body, []string{strconv.Itoa(len(body))}}
		s.answers.Store(r.RequestURI, known)
	}
	a, header := known.(*floorAnswer), w.Header()
	header["Content-Type"], header["Content-Length"] = floorType, a.length
	_, err := gather.Write(r.Context(), w, a.body)
	return err
}

func (s *floorServer) lockInNewFile() error {
	name := strconv.FormatUint(s.names.Add(1), 10)
	if err := disk.Write("stage/"+name, make([]byte, recordBytes)); err != nil {
		return err
	}
	return errors.Join(disk.Rename("stage/"+name, "journal/"+name), disk.SyncDir("journal"))
}

func (s *floorServer) save(body io.Reader) error {
	content, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	n := s.names.Add(1)
	pack, index, ref := fmt.Sprint(n, ".pack"), fmt.Sprint(n, ".idx"), fmt.Sprint(n, ".ref")
	var writes errgroup.Group
	for name, data := range map[string][]byte{pack: content, index: make([]byte, indexBytes), ref: make([]byte, refBytes)} {
		writes.Go(func() error { return disk.Write("stage/"+name, data) })
	}
	return errors.Join(writes.Wait(),
		disk.Rename("stage/"+pack, "packs/"+pack), disk.Rename("stage/"+index, "packs/"+index), disk.SyncDir("packs"),
		disk.Rename("stage/"+ref, "refs/main"), disk.SyncDir("refs"))
}
