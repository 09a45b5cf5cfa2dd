package main

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	requestTimeout = 2 * time.Minute
	jsonType       = "Content-Type: application/json"
)

// A client is one keep-alive connection to one node. The load generator shares
// its processors with the servers, so a request is written and its answer read
// on the caller's goroutine, which costs far less than http.Client does.
type client struct {
	host string
	conn net.Conn
	in   *bufio.Reader
	head []byte
	body bytes.Buffer

	// header is that of the last answer, which ended at answered.
	header   http.Header
	answered time.Time
	// waited sums the time from each request's first byte to its answer's last.
	waited time.Duration
}

func newClient(baseURL string) *client {
	return &client{host: strings.TrimPrefix(baseURL, "http://")}
}

// do sends a request, with headers given as "Name: value", and returns the body
// of a 2xx answer. The body is good until the next request.
func (c *client) do(method, target string, body []byte, headers ...string) ([]byte, error) {
	began := time.Now()
	response, err := c.send(method, target, body, headers...)
	if err == nil {
		c.body.Reset()
		c.body.Grow(int(max(response.ContentLength, 0)) + bytes.MinRead)
		_, err = c.body.ReadFrom(response.Body)
		err = errors.Join(err, response.Body.Close())
	}
	c.answered = time.Now()
	c.waited += c.answered.Sub(began)
	if err != nil || response.Close {
		c.close()
	}
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", method, target, err)
	}
	c.header = response.Header
	if response.StatusCode/100 != 2 {
		return nil, fmt.Errorf("%s %s: %s: %.200q", method, target, response.Status, c.body.Bytes())
	}
	return c.body.Bytes(), nil
}

// count sends a request and counts a marker in the answer, which is much cheaper
// than parsing it.
func (c *client) count(marker, method, target string, body []byte, headers ...string) (int, error) {
	answer, err := c.do(method, target, body, headers...)
	return bytes.Count(answer, []byte(marker)), err
}

// send returns as soon as the answer's header has come. The caller closes its body.
func (c *client) send(method, target string, body []byte, headers ...string) (*http.Response, error) {
	if c.conn == nil {
		conn, err := net.DialTimeout("tcp", c.host, requestTimeout)
		if err != nil {
			return nil, err
		}
		c.conn, c.in = conn, bufio.NewReaderSize(conn, 64<<10)
	}
	c.head = fmt.Appendf(c.head[:0], "%s %s HTTP/1.1\r\nHost: %s\r\n", method, target, c.host)
	if method != http.MethodGet {
		headers = append(headers, "Content-Length: "+strconv.Itoa(len(body)))
	}
	for _, header := range headers {
		c.head = append(append(c.head, header...), "\r\n"...)
	}
	c.head = append(c.head, "\r\n"...)
	if err := c.conn.SetDeadline(time.Now().Add(requestTimeout)); err != nil {
		return nil, err
	}
	if _, err := (&net.Buffers{c.head, body}).WriteTo(c.conn); err != nil {
		return nil, err
	}
	return http.ReadResponse(c.in, nil)
}

func (c *client) close() {
	if c.conn != nil {
		_ = c.conn.Close()
		c.conn = nil
	}
}

func escapePath(path string) string {
	return strings.ReplaceAll(url.PathEscape(path), "%2F", "/")
}

func basicAuth(user, password string) string {
	return "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}
