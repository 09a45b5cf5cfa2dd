package main

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"strings"
	"time"
)

// A stretch is bytes that cannot be compressed, and that differ by key. They are made as they are read.
type stretch struct {
	key  byte
	size int64
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

// An lfsObject is content of any size, which takes no memory.
type lfsObject struct {
	OID  string `json:"oid"`
	Size int64  `json:"size"`

	stretches []stretch
	// crc checks a download at a fraction of the cost of its id.
	crc uint32
}

func newLFSObject(stretches ...stretch) lfsObject {
	o, id, crc := lfsObject{stretches: stretches}, sha256.New(), crc32.NewIEEE()
	o.Size, _ = io.Copy(io.MultiWriter(id, crc), o.open()) // neither side can fail
	o.OID, o.crc = hex.EncodeToString(id.Sum(nil)), crc.Sum32()
	return o
}

func (o lfsObject) open() io.Reader {
	var parts []io.Reader
	for _, s := range o.stretches {
		block, _ := aes.NewCipher(bytes.Repeat([]byte{s.key}, 16)) // the key has a right size
		parts = append(parts, io.LimitReader(cipher.StreamReader{S: cipher.NewCTR(block, make([]byte, aes.BlockSize)), R: zeros{}}, s.size))
	}
	return io.MultiReader(parts...)
}

// lfsRemote speaks the batch API and basic transfers. git-lfs itself would add the time of its own disk and hashing.
type lfsRemote struct{ url, auth string }

type lfsAction struct {
	Href   string
	Header map[string]string
}

var lfsClient = &http.Client{Transport: &http.Transport{DisableCompression: true, DisableKeepAlives: true}}

func (r lfsRemote) call(ctx context.Context, method string, to lfsAction, body io.Reader, size int64, answer io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, method, to.Href, body)
	if err != nil {
		return err
	}
	request.ContentLength = size
	request.Header.Set("Authorization", strings.TrimPrefix(r.auth, "Authorization: "))
	if method == http.MethodPost {
		request.Header.Set("Accept", lfsType)
		request.Header.Set("Content-Type", lfsType)
	}
	for name, value := range to.Header {
		request.Header.Set(name, value)
	}
	response, err := lfsClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		text, _ := io.ReadAll(io.LimitReader(response.Body, 200)) // it only adds to the status
		return fmt.Errorf("%s %s: %s: %q", method, request.URL.Path, response.Status, text)
	}
	_, err = io.CopyBuffer(answer, response.Body, make([]byte, 256<<10))
	return err
}

func (r lfsRemote) post(ctx context.Context, to lfsAction, value any) ([]byte, error) {
	body, err := json.Marshal(value)
	var answer bytes.Buffer
	if err == nil {
		err = r.call(ctx, http.MethodPost, to, bytes.NewReader(body), int64(len(body)), &answer)
	}
	return answer.Bytes(), err
}

func (r lfsRemote) batch(ctx context.Context, operation string, o lfsObject) (map[string]lfsAction, error) {
	body, err := r.post(ctx, lfsAction{Href: r.url + "/info/lfs/objects/batch"}, map[string]any{"operation": operation, "objects": []lfsObject{o}})
	if err != nil {
		return nil, err
	}
	var answer struct {
		Objects []struct{ Actions map[string]lfsAction }
	}
	if json.Unmarshal(body, &answer) != nil || len(answer.Objects) != 1 || answer.Objects[0].Actions[operation].Href == "" {
		return nil, fmt.Errorf("the batch call offered no %s: %.200q", operation, body)
	}
	return answer.Objects[0].Actions, nil
}

func (r lfsRemote) upload(ctx context.Context, o lfsObject) error {
	actions, err := r.batch(ctx, "upload", o)
	if err == nil {
		err = r.call(ctx, http.MethodPut, actions["upload"], o.open(), o.Size, io.Discard)
	}
	if verify, ok := actions["verify"]; ok && err == nil {
		_, err = r.post(ctx, verify, o)
	}
	return err
}

func (r lfsRemote) download(ctx context.Context, o lfsObject) error {
	crc := crc32.NewIEEE()
	actions, err := r.batch(ctx, "download", o)
	if err == nil {
		err = r.call(ctx, http.MethodGet, actions["download"], nil, 0, crc)
	}
	if err == nil && crc.Sum32() != o.crc {
		err = fmt.Errorf("the object %s came back with other content", o.OID)
	}
	return err
}

// lfsTransfers sends one file up and down, and records the speeds and the most memory that the server held.
func lfsTransfers(ctx context.Context, t *trial) error {
	o := newLFSObject(stretch{0, int64(t.lfsMiB) << 20})
	url, auth, err := t.remote(ctx)
	if err != nil {
		return err
	}
	if err := t.rest(ctx); err != nil {
		return err
	}
	r := lfsRemote{url, auth}
	for i, transfer := range []func(context.Context, lfsObject) error{r.upload, r.download} {
		direction := []string{"upload", "download"}[i]
		t.settle(ctx)
		peak := watchMemory(t.system.pids()[0])
		began := time.Now()
		if err := transfer(ctx, o); err != nil {
			return err
		}
		t.record(measure{Name: fmt.Sprintf("%s of %d MiB", direction, t.lfsMiB), Unit: "MiB/s", Better: higher}, float64(t.lfsMiB)/time.Since(began).Seconds())
		if !is[*floor](t.system) {
			t.recordPeak("peak memory in the "+direction, peak)
		}
	}
	return nil
}

// lfsChanges stores a file and two versions that differ from it by 1 MB, and records what each version adds on disk.
func lfsChanges(ctx context.Context, t *trial) error {
	url, auth, err := t.remote(ctx)
	if err != nil {
		return err
	}
	const change = 1_000_000
	rest := int64(t.changeMiB)<<20 - change
	a, b, c, d := stretch{1, rest / 3}, stretch{2, change}, stretch{3, rest / 3}, stretch{4, rest - rest/3*2}
	r, storage := lfsRemote{url, auth}, t.system.(gitHost).storage()
	for _, v := range []struct {
		name      string
		stretches []stretch
	}{
		{fmt.Sprintf("a file of %d MiB", t.changeMiB), []stretch{a, b, c, d}},
		{"1 MB overwritten", []stretch{a, {5, change}, c, d}},
		{"1 MB inserted", []stretch{a, b, c, {6, change}, d}},
	} {
		o, before := newLFSObject(v.stretches...), diskUse(storage)
		if err := r.upload(ctx, o); err != nil {
			return err
		}
		t.settle(ctx)
		var added int64
		for name, size := range diskUse(storage) {
			added += max(0, size-before[name]) // what upkeep frees meanwhile is no credit
		}
		if err := r.download(ctx, o); err != nil {
			return err
		}
		t.record(measure{Name: v.name, Unit: "MB", Better: lower}, float64(added)/1e6)
	}
	return nil
}
