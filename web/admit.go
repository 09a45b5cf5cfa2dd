package web

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/fair"
	"github.com/cairnrepo/cairn/tenant"
	"github.com/cairnrepo/cairn/tenant/admission"
	"github.com/cairnrepo/cairn/web/gather"
)

// What requests are taken to hold in memory.
const (
	// A body up to this size needs no more than its connection does.
	freeBody = 64 << 10
	// uploadBuffers is the most that a body of any size needs on its way to disk, as blocks of a large file.
	uploadBuffers = 10 << 20
	// downloadBuffers is a block, and the buffers that inflate and copy it.
	downloadBuffers = 2 << 20
)

// contentPaths are the routes whose GET, PUT and POST carry the content of files.
var contentPaths = []string{
	inRepo + "/files/*", inRepo + "/commits", inRepo + "/proposals", inRepo + "/archive/*", inRepo + "/batch/*", inRepo + "/uploads/:id",
	inGit + "/git-upload-pack", inGit + "/git-receive-pack", inLFS + "/objects/:oid", davRoot + "/:tenant/*", linkRoot + "/:link/*",
}

func (r *request) transfers() bool {
	method, path := r.Request().Method, r.Path()
	return (method == get || method == put || method == post) &&
		slices.ContainsFunc(contentPaths, func(p string) bool { return path == p || path == strings.TrimSuffix(p, "/*") })
}

// passGate admits a request that has passed its route's checks. A search, a stream of several
// repositories and an Office link do that themselves, once they know their tenant.
func (r *request) passGate() error {
	switch {
	case r.caller == nil, r.Path() == searchPath, r.Path() == eventsPath:
		return nil
	case r.access.role == "" && r.caller.RoleIn(r.param("tenant"), "") != "": // its handler checks the role
		return r.takeTicket(r.param("tenant"))
	case r.access.manages && r.caller.MustOperate() == nil: // no ceiling keeps an operator from lifting it
		return r.takeTicket("")
	}
	return r.takeTicket(r.tenant.Name)
}

// turnAway returns the answer to a request that has failed its route's checks. It counts for
// its user or, if that is why it failed, for their suspended tenant.
func (r *request) turnAway(why error) error {
	switch {
	case r.caller == nil:
	case errors.Is(why, tenant.ErrSuspended):
		r.Admission.TurnAway(r.ctx, r.caller.Admission(r.param("tenant")).TenantID)
	default:
		asked := r.caller.Admission("")
		asked.Age = time.Since(r.arrived)
		ticket, err := r.Admission.Admit(r.ctx, asked)
		if err != nil {
			return err
		}
		ticket.Done()
	}
	return why
}

// payerFor picks the tenant of one of some repositories, so that over many calls each pays for its part.
func payerFor(names []repo.Name) string {
	if len(names) == 0 {
		return ""
	}
	return names[rand.IntN(len(names))].Tenant
}

// takeTicket admits the request in a tenant that the caller has entered, or in none. From then on its
// bytes are counted and paced.
func (r *request) takeTicket(in string) (err error) {
	asked, size := r.caller.Admission(in), r.Request().ContentLength
	asked.Transfer, asked.Uploads, asked.Age = r.transfers(), size != 0, time.Since(r.arrived)
	if r.ticket, err = r.Admission.Admit(r.ctx, asked); err != nil {
		return err
	}
	r.ctx = fair.WithWorker(r.ctx, r.ticket)
	r.Response().Writer = &meteredAnswer{r.Response().Writer, r.ctx, r.ticket}
	switch {
	case size < 0 || size > maxJSON:
		return r.ticket.Buffer(r.ctx, uploadBuffers)
	case size > freeBody:
		return r.ticket.Buffer(r.ctx, 2*size)
	}
	return nil
}

// leaveGate ends the request as an operation. A call that waits for news does so before it waits.
func (r *request) leaveGate() {
	if r.ticket != nil {
		r.ticket.Done()
	}
}

// bufferWhole waits for room for a body that is held whole, as it came and decoded. Its size is -1 if unknown.
func (r *request) bufferWhole(size int64) error {
	if size < 0 || size > maxCommitJSON {
		size = maxCommitJSON
	} else if size <= maxJSON {
		return nil
	}
	return r.ticket.Buffer(r.ctx, max(2*size, uploadBuffers))
}

// growingBody is held whole, and is compressed or mostly small. It asks for room only once it has proved large.
type growingBody struct {
	*request
	from       io.Reader
	read, most int64
	refusal    error
}

func (b *growingBody) Read(p []byte) (int, error) {
	n, err := b.from.Read(p)
	if b.read += int64(n); b.read > maxJSON && b.read-int64(n) <= maxJSON {
		b.refusal = b.bufferWhole(b.most)
	}
	return n, cmp.Or(b.refusal, err)
}

// bufferDownload waits for room to send some content, unless it is small.
func (r *request) bufferDownload(content io.Seeker) error {
	size, err := content.Seek(0, io.SeekEnd)
	if err == nil {
		_, err = content.Seek(0, io.SeekStart)
	}
	if err != nil || size <= downloadBuffers/2 || r.Request().Method == http.MethodHead {
		return err
	}
	return r.ticket.Buffer(r.ctx, downloadBuffers)
}

type meteredBody struct {
	ctx    context.Context
	ticket *admission.Ticket
	from   io.Reader
}

func (b meteredBody) Read(p []byte) (int, error) { return b.ticket.Read(b.ctx, b.from, p) }

// metered makes what is read count as the request's upload.
func (r *request) metered(body io.Reader) io.Reader {
	if r.ticket == nil {
		return body
	}
	return meteredBody{r.ctx, r.ticket, body}
}

type meteredAnswer struct {
	http.ResponseWriter
	ctx    context.Context
	ticket *admission.Ticket
}

func (w *meteredAnswer) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *meteredAnswer) Write(p []byte) (int, error) {
	return w.ticket.Write(w.ctx, (*gatheredAnswer)(w), p)
}

// gatheredAnswer is a meteredAnswer after its pacing.
type gatheredAnswer meteredAnswer

func (w *gatheredAnswer) Write(p []byte) (int, error) {
	return gather.Write(w.ctx, w.ResponseWriter, p)
}

func (w *meteredAnswer) FlushError() error {
	return w.ticket.Flush(http.NewResponseController(w.ResponseWriter).Flush)
}

// Hijack is how an event stream outlives its request. It ends that as an operation also where, as with
// HTTP/2, the connection cannot be taken.
func (w *meteredAnswer) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	w.ticket.Done()
	conn, buffers, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	return meteredConn{conn, w.ticket}, buffers, nil
}

type meteredConn struct {
	net.Conn
	ticket *admission.Ticket
}

func (c meteredConn) Write(p []byte) (int, error) {
	return c.ticket.Write(context.Background(), c.Conn, p)
}
