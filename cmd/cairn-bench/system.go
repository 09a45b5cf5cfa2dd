package main

import (
	"context"
	"time"
)

const (
	cairnName = "cairn"
	svnName   = "svn"
	giteaName = "gitea"
	jgitName  = "jgit"
	floorName = "floor"

	// repoName is what every system calls the seed.
	repoName = "bench"
)

var (
	systemNames  = []string{cairnName, floorName, svnName, giteaName, jgitName}
	systemTitles = map[string]string{cairnName: "Cairn", floorName: "Floor", svnName: "Subversion", giteaName: "Gitea", jgitName: "JGit model"}
)

// A system is a server under measurement.
type system interface {
	name() string
	// start returns how long the server took from its launch to being ready.
	start(ctx context.Context) (time.Duration, error)
	// load returns once the seed is served and indexed, with the time that
	// indexing took, or zero if the system has no index.
	load(ctx context.Context, s *seed) (time.Duration, error)
	// urls returns the addresses of up to n nodes, and starts those that are missing.
	urls(ctx context.Context, n int) ([]string, error)
	pids() []int
	stop() error

	protocol
	archive
}

// A protocol makes each call in the cheapest way that its system offers, and
// fails unless the answer says that it succeeded.
type protocol interface {
	// read returns a file's content, which is good until the next call on c.
	read(c *client, path string) ([]byte, error)
	// save replaces the content old, or creates the file if old is nil.
	save(c *client, path string, old, content []byte) error
	// list returns the number of entries in a folder.
	list(c *client, folder string) (int, error)
	// history asks for a file's last revisions, and returns how many came.
	history(c *client, path string, limit int) (int, error)
	lockAndUnlock(c *client, path string) error
}

// A searcher is a system with a text index.
type searcher interface {
	// search returns the number of hits on the first page.
	search(c *client, word string) (int, error)
}

// An archive is a system's stored history as stock tools read it from disk,
// without the server's help.
type archive interface {
	// tip names the newest revision.
	tip(ctx context.Context) (string, error)
	// versionsSince returns every version of a file that came after a tip.
	versionsSince(ctx context.Context, tip string) (map[version]bool, error)
	// digest is the archive's own checksum of some content.
	digest(content []byte) string
}

// A version is some content at some path.
type version struct {
	path, digest string
}

func newSystem(name string, o options, dir string) system {
	switch name {
	case svnName:
		return &svn{peer: peer{script: o.peers, kind: name, dir: dir}}
	case giteaName:
		return &gitea{peer: peer{script: o.peers, kind: name, dir: dir}}
	default:
		return newCairn(o.binary, dir)
	}
}
