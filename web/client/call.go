package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// briefly is how long an ordinary call is retried: enough for a balancer to pass over a dead node.
const briefly = time.Second

// whileLimited is how long a call that is over a ceiling is retried.
const whileLimited = 30 * time.Second

// params are a query's values. Empty ones are left out.
type params map[string]string

// object is a JSON body that needs no type of its own.
type object = map[string]any

func flag(on bool) string {
	if on {
		return "true"
	}
	return ""
}

func number[N int | int64](n N) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(int64(n), 10)
}

// A call is a request that can be sent more than once.
type call struct {
	method string
	path   []string // segments after /api/v1, not yet escaped
	query  params
	header http.Header
	json   any
	body   *io.SectionReader
	// repeatable marks a change that does no harm if it is made twice.
	repeatable bool
	// sent is told how much of the body has gone.
	sent func(int64)
}

func to(method string, path ...string) call { return call{method: method, path: path} }

func (k call) with(body any) call   { k.json = body; return k }
func (k call) asking(q params) call { k.query = q; return k }
func (k call) harmless() bool       { return k.repeatable || k.method == http.MethodGet }

// checkText refuses what JSON would alter in silence.
func checkText(texts ...string) error {
	for _, text := range texts {
		if !utf8.ValidString(text) {
			return &Error{Code: Invalid, Detail: fmt.Sprintf("%.200q is not valid UTF-8, so it cannot be stored. Change it.", text)}
		}
	}
	return nil
}

func (c *Client) request(ctx context.Context, k call) (*http.Request, error) {
	target, query := c.address+"/api/v1", url.Values{}
	for _, segment := range k.path {
		if segment == "." || segment == ".." { // a proxy would resolve them
			return nil, &Error{Code: Invalid, Detail: "No part of a name or path may be . or .."}
		}
		target += "/" + url.PathEscape(segment)
	}
	for name, value := range k.query {
		if value != "" {
			query.Set(name, value)
		}
	}
	request, err := http.NewRequestWithContext(ctx, k.method, strings.TrimSuffix(target+"?"+query.Encode(), "?"), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "identity")
	maps.Copy(request.Header, c.credentials)
	maps.Copy(request.Header, k.header)
	return request, nil
}

// retry repeats an attempt while its failure is a passing one, with growing pauses.
func retry(ctx context.Context, limit time.Duration, attempt func() error) error {
	var failing time.Time
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 3*time.Second) {
		err := attempt()
		if failing.IsZero() {
			failing = time.Now()
		}
		e, _ := errors.AsType[*Error](err)
		if Code(err) == OverLimit {
			limit = max(limit, whileLimited)
		}
		if !passing(err) || time.Since(failing) >= limit {
			return err
		}
		if err := sleep(ctx, max(pause/2+rand.N(pause), min(e.retryAfter, time.Minute))); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// do makes a call and decodes its answer, unless into is nil.
func (c *Client) do(ctx context.Context, k call, into any) (response *http.Response, err error) {
	if k.json != nil {
		data, err := json.Marshal(k.json)
		if err != nil {
			return nil, err
		}
		k.body = io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
		k.header = http.Header{"Content-Type": {"application/json"}}
	}
	err = retry(ctx, briefly, func() error {
		if response, err = c.send(ctx, k); err != nil {
			return err
		}
		defer response.Body.Close()
		data, err := io.ReadAll(response.Body)
		if err == nil && into != nil && json.Unmarshal(data, into) != nil {
			return &Error{Status: response.StatusCode, Code: Unexpected, Detail: c.address + " did not answer as Cairn does. Check the address."}
		}
		return err
	})
	return response, err
}

func (c *Client) run(ctx context.Context, k call) error {
	_, err := c.do(ctx, k, nil)
	return err
}

func fetch[T any](ctx context.Context, c *Client, k call) (answer T, err error) {
	_, err = c.do(ctx, k, &answer)
	return answer, err
}

// pages yields the items of a listing, which are under key in each of its pages.
func pages[T any](ctx context.Context, c *Client, k call, key string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		query := params{}
		maps.Copy(query, k.query)
		for {
			var items []T
			var next string
			page, err := fetch[map[string]json.RawMessage](ctx, c, k.asking(query))
			if err == nil {
				err = json.Unmarshal(page[key], &items)
			}
			if err == nil && page["next"] != nil {
				err = json.Unmarshal(page["next"], &next)
			}
			if err != nil {
				yield(*new(T), err)
				return
			}
			if slices.ContainsFunc(items, func(item T) bool { return !yield(item, nil) }) || next == "" {
				return
			}
			query["cursor"] = next
		}
	}
}

func list[T any](ctx context.Context, c *Client, k call, key string) ([]T, error) {
	all := []T{}
	for item, err := range pages[T](ctx, c, k, key) {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}
