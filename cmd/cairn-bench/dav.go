package main

import (
	"context"
	"net/http"
)

const cairnDAV = "/dav/default/" + repoName + "/"

// overDAV is Cairn as a WebDAV client reads and saves: with Basic credentials, and no version.
type overDAV struct {
	*cairn
	basic string
}

func (s overDAV) read(c *client, path string) ([]byte, error) {
	return c.do(http.MethodGet, cairnDAV+escapePath(path), nil, s.basic)
}

func (s overDAV) save(c *client, path string, _, content []byte) error {
	_, err := c.do(http.MethodPut, cairnDAV+escapePath(path), content, s.basic)
	return err
}

// besideREST runs a workload at both doors. REST goes first and last, so that a drift favours neither.
func besideREST(run func(context.Context, *trial) error) func(context.Context, *trial) error {
	return func(ctx context.Context, t *trial) error {
		rest := t.system.(*cairn)
		doors := []system{rest, overDAV{rest, basicAuth("admin", rest.token)}}
		var rates [2]float64
		for _, door := range []int{0, 1, 1, 0} {
			part, err := t.aside(ctx, doors[door], run)
			if err != nil {
				return err
			}
			rates[door] += part[rate] / 2
		}
		t.record(measure{Name: "REST", Unit: "/s"}, rates[0])
		t.record(measure{Name: "WebDAV", Unit: "/s"}, rates[1])
		if rates[0] > 0 {
			t.record(measure{Name: "WebDAV of REST", Unit: "%"}, 100*rates[1]/rates[0])
		}
		return nil
	}
}
