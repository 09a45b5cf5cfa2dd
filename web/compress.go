package web

import (
	"bytes"
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"
	"sync"

	"github.com/klauspost/compress/gzip"
)

// A listing of this size takes longer on a slow link than it does to compress.
const compressAbove = 128 << 10

var gzipWanted = regexp.MustCompile(`(?i)\bgzip\s*($|,|;\s*q=(1|0\.0*[1-9]))`)

func acceptsGzip(req *http.Request) bool {
	return gzipWanted.MatchString(req.Header.Get("Accept-Encoding"))
}

func gzipped(data []byte, level int) []byte {
	// Only an unknown level or a failing writer could make these fail.
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, level)
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}

var listings = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// listing sends JSON that may be long, and that holds no secret which its compressed size could give away.
func (r *request) listing(body any, err error) error {
	if err != nil {
		return err
	}
	buffer := listings.Get().(*bytes.Buffer)
	defer func() {
		if buffer.Reset(); buffer.Cap() <= compressAbove {
			listings.Put(buffer)
		}
	}()
	if err := json.NewEncoder(buffer).Encode(body); err != nil {
		return err
	}
	data := bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
	if len(data) > compressAbove && acceptsGzip(r.Request()) {
		r.Response().Header().Set("Content-Encoding", "gzip")
		data = gzipped(data, gzip.BestSpeed)
	}
	r.Response().Header().Set("Content-Length", strconv.Itoa(len(data)))
	return r.JSONBlob(http.StatusOK, data)
}
