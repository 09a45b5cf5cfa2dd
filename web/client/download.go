package client

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// Download is one version of a file's content. If its connection breaks, it goes
// on from that byte through any node. It ends with io.EOF only if it is whole.
type Download struct {
	// ID is the version.
	ID string
	// Size is -1 if a proxy has hidden it.
	Size int64

	ctx    context.Context
	client *Client
	call   call
	body   io.ReadCloser
	offset int64
}

// Open starts to read a file, or a symlink's target. The caller closes it. Read at a
// commit if the file may be replaced meanwhile; otherwise resuming fails with VersionMismatch.
func (r Repo) Open(ctx context.Context, path string) (*Download, error) {
	d := &Download{ctx: ctx, client: r.client, call: r.about(http.MethodGet, "files", path, params{})}
	if err := retry(ctx, briefly, d.connect); err != nil {
		return nil, err
	}
	return d, nil
}

// Read returns a whole file and its version.
func (r Repo) Read(ctx context.Context, path string) (content []byte, version string, err error) {
	d, err := r.Open(ctx, path)
	if err != nil {
		return nil, "", err
	}
	defer d.Close()
	if content, err = io.ReadAll(d); err != nil {
		return nil, "", err
	}
	return content, d.ID, nil
}

func (d *Download) connect() error {
	response, err := d.client.send(d.ctx, d.call)
	if err != nil {
		return err
	}
	if d.ID == "" {
		d.ID, d.Size = strings.Trim(strings.TrimPrefix(response.Header.Get("ETag"), "W/"), `"`), response.ContentLength
	}
	if d.ID == "" || d.offset > 0 && !strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", d.offset)) {
		_ = response.Body.Close()
		return &Error{Status: response.StatusCode, Code: Unexpected, Detail: d.client.address + " did not send the bytes that were asked for. Check its proxy."}
	}
	d.body = response.Body
	return nil
}

func (d *Download) Read(p []byte) (n int, err error) {
	err = retry(d.ctx, d.client.patience, func() (err error) {
		if d.body == nil {
			d.call.header = http.Header{"Range": {fmt.Sprintf("bytes=%d-", d.offset)}, "If-Match": {`"` + d.ID + `"`}}
			if err := d.connect(); err != nil {
				return err
			}
		}
		n, err = d.body.Read(p)
		if d.offset += int64(n); passing(err) {
			if _ = d.Close(); n > 0 {
				return nil
			}
		}
		return err
	})
	if err == io.EOF && d.offset < d.Size { //nolint:errorlint // a reader's end is never wrapped
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// Close ends the download.
func (d *Download) Close() (err error) {
	if d.body != nil {
		err, d.body = d.body.Close(), nil
	}
	return err
}
