package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

const lfsType = "application/vnd.git-lfs+json"

// gitea is Gitea with its code index on, and with git told to flush.
type gitea struct {
	peer
	gitArchive
	repo, api, auth, lfsAuth string
}

func (s *gitea) load(ctx context.Context, from *seed) (time.Duration, error) {
	if err := s.plant(ctx, from); err != nil {
		return 0, err
	}
	s.gitArchive = gitArchive(s.said["PEER_STORE"])
	s.repo, s.api = s.said.path("PEER_REPO_URL"), s.said.path("PEER_API_URL")
	s.auth = "Authorization: token " + s.said["PEER_TOKEN"]
	s.lfsAuth = basicAuth(s.said["PEER_USER"], s.said["PEER_TOKEN"])
	return s.said.millis("PEER_INDEX_MS")
}

func (s *gitea) read(c *client, path string) ([]byte, error) {
	return c.do(http.MethodGet, s.api+"/raw/"+escapePath(path), nil, s.auth)
}

func (s *gitea) save(c *client, path string, old, content []byte) error {
	method, change := http.MethodPost, map[string]any{"branch": "main", "message": "save", "content": content}
	if old != nil {
		method, change["sha"] = http.MethodPut, s.digest(old)
	}
	body, err := json.Marshal(change)
	if err == nil {
		_, err = c.do(method, s.api+"/contents/"+escapePath(path), body, s.auth, jsonType)
	}
	return err
}

func (s *gitea) list(c *client, folder string) (int, error) {
	return c.count(`"mode":`, http.MethodGet, s.api+"/git/trees/main:"+url.PathEscape(folder), nil, s.auth)
}

func (s *gitea) history(c *client, path string, limit int) (int, error) {
	target := fmt.Sprintf("%s/commits?sha=main&stat=false&verification=false&files=false&limit=%d&path=%s",
		s.api, limit, url.QueryEscape(path))
	return c.count(`"parents":`, http.MethodGet, target, nil, s.auth)
}

func (s *gitea) lockAndUnlock(c *client, path string) error {
	post := func(suffix string, request map[string]string) ([]byte, error) {
		body, err := json.Marshal(request)
		if err != nil {
			return nil, err
		}
		return c.do(http.MethodPost, s.repo+".git/info/lfs/locks"+suffix, body, s.lfsAuth, "Accept: "+lfsType, "Content-Type: "+lfsType)
	}
	var answer struct{ Lock struct{ ID string } }
	body, err := post("", map[string]string{"path": path})
	if err == nil {
		err = json.Unmarshal(body, &answer)
	}
	if err == nil {
		_, err = post("/"+answer.Lock.ID+"/unlock", map[string]string{})
	}
	return err
}

// search asks for a page of HTML, since Gitea has no API for it.
func (s *gitea) search(c *client, word string) (int, error) {
	return c.count("repo-search-result", http.MethodGet, s.repo+"/search?q="+url.QueryEscape(word), nil)
}
