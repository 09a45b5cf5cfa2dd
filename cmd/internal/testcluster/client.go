package testcluster

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// API is the root of the REST calls.
const API = "/api/v1"

// Object is a JSON body.
type Object = map[string]any

var httpClient = &http.Client{
	Transport:     &http.Transport{MaxIdleConnsPerHost: 64, DisableCompression: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Client is one user on one node. Its methods return copies, and are safe for concurrent use.
type Client struct {
	Name, Token string

	cluster *Cluster
	node    int
	base    string
	headers []string
}

// Anonymous returns a client with no credentials, on node 0.
func (c *Cluster) Anonymous() Client { return Client{cluster: c} }

// On returns the same user on node i, counting round if there are fewer nodes.
func (c Client) On(i int) Client {
	c.node, c.base = i%len(c.cluster.Nodes), ""
	return c
}

// Via returns the same user at another address, such as a proxy's.
func (c Client) Via(base string) Client {
	c.base = base
	return c
}

// With returns a client that also sends headers, given as names and values in turn.
func (c Client) With(headers ...string) Client {
	c.headers = append(c.headers[:len(c.headers):len(c.headers)], headers...)
	return c
}

// URL is the address that the client calls.
func (c Client) URL() string {
	if c.base != "" {
		return c.base
	}
	return c.cluster.Nodes[c.node].URL
}

// Get sends a GET.
func (c Client) Get(path string) Response { return c.Do(http.MethodGet, path, nil) }

// Put sends a PUT.
func (c Client) Put(path string, body any) Response { return c.Do(http.MethodPut, path, body) }

// Post sends a POST.
func (c Client) Post(path string, body any) Response { return c.Do(http.MethodPost, path, body) }

// Patch sends a PATCH.
func (c Client) Patch(path string, body any) Response { return c.Do(http.MethodPatch, path, body) }

// Delete sends a DELETE.
func (c Client) Delete(path string) Response { return c.Do(http.MethodDelete, path, nil) }

// Do sends a request and reads the whole answer. The path is already escaped. A
// body that is a string, bytes or a reader goes as it is; any other, as JSON.
func (c Client) Do(method, path string, body any) Response {
	ctx, cancel := context.WithTimeout(context.Background(), Patience())
	defer cancel()
	r := Response{Call: method + " " + path + " as " + c.Name}
	response, err := c.Open(ctx, method, path, body)
	if r.Err = err; err != nil {
		return r
	}
	defer func() { _ = response.Body.Close() }()
	r.Status, r.Header = response.StatusCode, response.Header
	r.Body, r.Err = io.ReadAll(response.Body)
	return r
}

// Open is Do for answers that are read as they come.
func (c Client) Open(ctx context.Context, method, path string, body any) (*http.Response, error) {
	content, err := reader(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, c.URL()+path, content)
	if err != nil {
		return nil, err
	}
	if sized, ok := body.(*io.SectionReader); ok {
		request.ContentLength = sized.Size()
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	for i := 0; i < len(c.headers); i += 2 {
		request.Header.Set(c.headers[i], c.headers[i+1])
	}
	return httpClient.Do(request)
}

func reader(body any) (io.Reader, error) {
	switch body := body.(type) {
	case nil:
		return http.NoBody, nil
	case string:
		return strings.NewReader(body), nil
	case []byte:
		return bytes.NewReader(body), nil
	case io.Reader:
		return body, nil
	}
	data, err := json.Marshal(body)
	return bytes.NewReader(data), err
}

// Escape percent-encodes a path segment by segment.
func Escape(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		segments[i] = url.PathEscape(segment)
	}
	return strings.Join(segments, "/")
}
