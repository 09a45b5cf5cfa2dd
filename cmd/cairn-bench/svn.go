package main

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

const (
	xmlType    = "Content-Type: text/xml"
	svnListing = `<propfind xmlns="DAV:"><prop><resourcetype/><getcontentlength/><version-name/></prop></propfind>`
	svnLog     = `<S:log-report xmlns:S="svn:"><S:end-revision>0</S:end-revision><S:limit>%d</S:limit><S:path></S:path></S:log-report>`
	svnLock    = `<lockinfo xmlns="DAV:"><lockscope><exclusive/></lockscope><locktype><write/></locktype></lockinfo>`
)

// svn is Subversion behind Apache, where a plain PUT makes a revision.
type svn struct {
	peer
	svnArchive
	repo, auth string
}

func (s *svn) load(ctx context.Context, from *seed) (time.Duration, error) {
	err := s.plant(ctx, from)
	s.svnArchive = svnArchive(s.said["PEER_STORE"])
	s.repo = s.said.path("PEER_REPO_URL") + "/"
	s.auth = basicAuth(s.said["PEER_USER"], s.said["PEER_PASSWORD"])
	return 0, err
}

func (s *svn) read(c *client, path string) ([]byte, error) {
	return c.do(http.MethodGet, s.repo+escapePath(path), nil, s.auth)
}

func (s *svn) save(c *client, path string, _, content []byte) error {
	_, err := c.do(http.MethodPut, s.repo+escapePath(path), content, s.auth)
	return err
}

func (s *svn) list(c *client, folder string) (int, error) {
	n, err := c.count("</D:response>", "PROPFIND", s.repo+escapePath(folder)+"/", []byte(svnListing), s.auth, xmlType, "Depth: 1")
	return n - 1, err // one is the folder itself
}

func (s *svn) history(c *client, path string, limit int) (int, error) {
	return c.count("</S:log-item>", "REPORT", s.repo+escapePath(path), fmt.Appendf(nil, svnLog, limit), s.auth, xmlType)
}

func (s *svn) lockAndUnlock(c *client, path string) error {
	target := s.repo + escapePath(path)
	if _, err := c.do("LOCK", target, []byte(svnLock), s.auth, xmlType, "Depth: 0"); err != nil {
		return err
	}
	_, err := c.do("UNLOCK", target, nil, s.auth, "Lock-Token: "+c.header.Get("Lock-Token"))
	return err
}
