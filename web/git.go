package web

import (
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/wire"
	"github.com/cairnrepo/cairn/tenant"
)

const (
	inGit       = "/git/:tenant/:repo"
	gitRefsPath = inGit + "/info/refs"
)

var (
	gitFetcher = access{signedIn: true, role: tenant.Viewer, basic: true, reads: true}
	gitPusher  = access{signedIn: true, role: tenant.Editor, basic: true}
)

var gitRoutes = []route{
	{get, gitRefsPath, gitFetcher, advertiseRefs},
	{post, inGit + "/" + wire.UploadPack, gitFetcher, uploadPack},
	{post, inGit + "/" + wire.ReceivePack, gitPusher, receivePack},
}

// While a push is checked, the client hears from us this often, so that no proxy gives up.
const keepAliveEvery = 5 * time.Second

// gitVersion is the version of git's protocol that the client asks for. Version 1 adds nothing to 0.
func (r *request) gitVersion() int {
	if slices.Contains(strings.Split(r.Request().Header.Get("Git-Protocol"), ":"), "version=2") {
		return 2
	}
	return 0
}

func advertiseRefs(r *request) error {
	service := r.query.Get("service")
	contentType := "application/x-" + service + "-advertisement"
	switch {
	case service == wire.ReceivePack:
		// Git shows the text of a refusal only here, and has not sent its pack yet.
		if err := r.admit(gitPusher); err != nil {
			return err
		}
		if err := r.caller.MayChangeIn(r.tenant.Name); err != nil {
			return err
		}
	case service != wire.UploadPack:
		return repo.Errorf(tenant.ErrForbidden, "Cairn speaks only git's smart HTTP protocol. Use git clone, fetch or push.")
	case r.gitVersion() == 2:
		return r.Blob(http.StatusOK, contentType, wire.Capabilities())
	}
	listing, err := r.snapshot.Listing(service == wire.UploadPack)
	if err != nil {
		return err
	}
	return r.Blob(http.StatusOK, contentType, listing.Advertise(service))
}

// gitAnswer sends each write at once. It may take any time, as long as the client keeps reading.
type gitAnswer struct {
	*request
	service string
}

func (a gitAnswer) Write(p []byte) (int, error) {
	response := a.Response()
	if !response.Committed {
		response.Header().Set("Content-Type", "application/x-"+a.service+"-result")
		response.Header().Set("X-Accel-Buffering", "no")
	}
	control := http.NewResponseController(response.Writer)
	_ = control.SetWriteDeadline(time.Now().Add(stallTimeout))   // every server connection supports it
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }() // HTTP/2 would end the stream at that time
	n, err := response.Write(p)
	if err != nil {
		return n, err
	}
	return n, control.Flush()
}

// gitBody returns the request of a service, which git compresses if it is long.
func (r *request) gitBody(service string) (io.Reader, error) {
	header := r.Request().Header
	if want := "application/x-" + service + "-request"; header.Get("Content-Type") != want {
		return nil, invalid("The body must be %s, as git sends it.", want)
	}
	if !strings.HasSuffix(header.Get("Content-Encoding"), "gzip") {
		return r.body(), nil
	}
	body, err := gzip.NewReader(r.body())
	if err != nil {
		return nil, invalid("The body is not gzip, though Content-Encoding says so.")
	}
	return body, nil
}

func uploadPack(r *request) error {
	body, err := r.gitBody(wire.UploadPack)
	if err != nil {
		return err
	}
	answer := gitAnswer{r, wire.UploadPack}
	whole := &growingBody{request: r, from: body, most: repo.MaxFetchRequest}
	if err := r.Exchange.Fetch(r.ctx, r.snapshot, r.gitVersion(), whole, answer); err != nil {
		return cmp.Or(whole.refusal, err)
	}
	_, _ = answer.Write(nil) // an empty answer needs its type too
	return nil
}

func receivePack(r *request) error {
	body, err := r.gitBody(wire.ReceivePack)
	if err != nil {
		return err
	}
	answer := gitAnswer{r, wire.ReceivePack}
	asked, err := wire.ReadPush(body)
	var outcomes []error
	switch {
	case errors.Is(err, wire.ErrTooManyCommands):
		err = repo.Errorf(repo.ErrTooLarge, "A push can change at most %d branches and tags. Push fewer at a time.", wire.MaxCommands)
	case err != nil:
		return invalid("The push broke off, or is not in git's protocol. Nothing was saved.")
	case len(asked.Commands) > 0: // git sends none to try its credentials before a large push
		outcomes, err = r.push(asked, body, answer)
	}
	var refusal string
	if err != nil {
		// Git reads no answer until it has sent all.
		_, _ = io.Copy(io.Discard, r.body())
		refusal = r.refusal(err)
	}
	_, _ = answer.Write(asked.Report(func(i int) string { // the client may have gone
		if err == nil && outcomes[i] != nil {
			return r.refusal(outcomes[i])
		}
		return refusal
	}))
	return nil
}

func (r *request) push(asked *wire.Push, pack io.Reader, answer gitAnswer) (outcomes []error, err error) {
	push, err := r.Exchange.Receive(r.snapshot.Repo(), asked, pack)
	if err != nil {
		return nil, err
	}
	defer push.Close()
	if err := r.readmit(); err != nil {
		return nil, err
	}
	done, quiet := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(quiet)
		for {
			select {
			case <-done:
				return
			case <-time.After(keepAliveEvery):
				_, _ = answer.Write(asked.KeepAlive()) // a client that has gone ends the request's context
			}
		}
	}()
	defer func() { close(done); <-quiet }()
	return push.Apply(r.ctx, repo.Pusher{Name: r.caller.User().Name, Admin: r.tenant.Role == tenant.Admin})
}

// refusal is the text that git prints. A failure of the node's own is also logged.
func (r *request) refusal(err error) string {
	r.auditFailure(err)
	explained := repo.Explain(err)
	if explained.Cause != nil && r.ctx.Err() == nil {
		r.Log.Error("push failed", "repo", r.snapshot.Repo().Name(), "error", explained.Cause)
	}
	return explained.Text
}
