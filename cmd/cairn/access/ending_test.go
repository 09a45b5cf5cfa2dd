package access

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// Nothing else ends a call this soon: a stream's heartbeat comes after 15 s.
const beforeAnyHeartbeat = 10 * time.Second

// begin returns once a call's headers have come. The call fails at the deadline.
func (p place) begin(user tc.Client, method, path string, body any) io.Reader {
	ctx, cancel := context.WithTimeout(p.Context(), tc.Stretch(beforeAnyHeartbeat))
	p.Cleanup(cancel)
	response, err := user.Open(ctx, method, path, body)
	require.NoError(p, err)
	p.Cleanup(func() { response.Body.Close() })
	require.Equal(p, http.StatusOK, response.StatusCode, path)
	return response.Body
}

func TestEveryLossOfAccessEndsIdleStreamsOnAnotherNode(t *testing.T) {
	t.Parallel()
	p, admin := newPlace(t, "ending"), cluster.Admin
	bystander := p.user("stays", "viewer").Events(t, p.open.Path+"/events")
	// Each gives a new user access, and returns them with the call that takes it away.
	losses := map[string]func(p place, user tc.Client) (tc.Client, func() tc.Response){
		"token": func(p place, user tc.Client) (tc.Client, func() tc.Response) {
			user, token := p.token(user, tc.Object{})
			return user, func() tc.Response { return admin.Delete(token) }
		},
		"member": func(p place, user tc.Client) (tc.Client, func() tc.Response) {
			return user, func() tc.Response { return admin.Delete(p.path + "/members/" + user.Name) }
		},
		"account": func(_ place, user tc.Client) (tc.Client, func() tc.Response) {
			return user, func() tc.Response { return admin.Patch(tc.API+"/users/"+user.Name, `{"disabled":true}`) }
		},
		"group": func(p place, user tc.Client) (tc.Client, func() tc.Response) {
			p.ok(admin.Delete(p.path+"/members/"+user.Name), admin.Put(p.path+"/groups/g", tc.Object{"role": "viewer", "members": []string{user.Name}}))
			return user, func() tc.Response { return admin.Delete(p.path + "/groups/g/members/" + user.Name) }
		},
		"session": func(p place, user tc.Client) (tc.Client, func() tc.Response) {
			p.ok(admin.Put(tc.API+"/users/"+user.Name+"/password", `{"password":"correct horse"}`))
			cookie, _, _ := strings.Cut(cluster.Anonymous().Post(tc.API+"/session", tc.Object{"name": user.Name, "password": "correct horse"}).Header.Get("Set-Cookie"), ";")
			browser := cluster.Anonymous().With("Cookie", cookie)
			return browser.On(1), func() tc.Response { return browser.Delete(tc.API + "/session") }
		},
	}
	// They go one at a time, since any change of the accounts has all streams checked.
	for name, prepare := range losses {
		t.Run(name, func(t *testing.T) {
			p := place{t, p.name, p.path, p.open, p.closed}
			user, lose := prepare(p, p.user(name, "viewer"))
			subscription := p.path + "/subscriptions/" + name
			p.ok(user.Put(subscription, `{"topics":["cairn.content.>"]}`))
			var poll tc.Response
			var polling sync.WaitGroup
			polling.Go(func() { poll = user.Get(subscription + "/messages?wait=10") })
			streams := []io.Reader{p.begin(user, "GET", p.open.Path+"/events", nil), p.begin(user, "GET", p.path+"/events", nil)}
			p.ok(lose())
			lost := time.Now()
			for _, stream := range streams {
				_, err := io.ReadAll(stream)
				require.NoError(t, err)
			}
			polling.Wait()
			t.Log("all had ended after", time.Since(lost))
			assert.Contains(t, []int{http.StatusUnauthorized, http.StatusNotFound}, poll.Status, poll.String())
		})
	}
	p.ok(admin.On(1).Put(p.open.File("last"), "1"))
	assert.Equal(t, "last", bystander.Next(t).Path)
}

func TestASharedStreamLosesOnlyTheRepositoryThatItsUserLost(t *testing.T) {
	t.Parallel()
	p := newPlace(t, "shared")
	gus := p.user("gus", "")
	p.grant(p.open, gus, "viewer")
	p.grant(p.closed, gus, "viewer")
	stream := gus.Events(t, tc.API+"/events?repo=shared/open&repo=shared/closed")
	stream.Take(t, 2)
	p.ok(cluster.Admin.Delete(p.closed.Path + "/roles/users/" + gus.Name))
	gone := stream.Next(t)
	require.Equal(t, "gone closed", gone.Type+" "+gone.Repo)
	p.ok(cluster.Admin.On(1).Put(p.closed.File("secret"), "1"), cluster.Admin.On(1).Put(p.open.File("news"), "1"))
	require.Equal(t, "news", stream.Next(t).Path)
}

func TestAStreamEndsWhenItsTokenExpires(t *testing.T) {
	t.Parallel()
	p := newPlace(t, "expiry")
	ana := p.user("ana", "viewer")
	// A busy machine may let a token expire before it is used.
	for life := time.Second; ; life *= 2 {
		made := ana.Post(tc.API+"/users/"+ana.Name+"/tokens", tc.Object{"name": "brief", "expires": time.Now().Add(life)})
		if made.Status == http.StatusBadRequest {
			continue
		}
		brief := ana
		brief.Token = made.Field(t, "token")
		ctx, cancel := context.WithTimeout(t.Context(), life+tc.Stretch(beforeAnyHeartbeat))
		t.Cleanup(cancel)
		response, err := brief.Open(ctx, "GET", p.open.Path+"/events", nil)
		require.NoError(t, err)
		_, err = io.ReadAll(response.Body)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Contains(t, brief.Get(p.open.Path).Want(t, http.StatusUnauthorized).Field(t, "detail"), "expired")
		if response.StatusCode == http.StatusOK {
			return
		}
	}
}

// trickle gives a few bytes each millisecond, for ever.
type trickle struct{}

func (trickle) Read(p []byte) (int, error) {
	time.Sleep(time.Millisecond)
	return copy(p, strings.Repeat("x", 32)), nil
}

func TestLosingAccessCutsTransfersThatAreUnderWay(t *testing.T) {
	t.Parallel()
	p := newPlace(t, "cut")
	ana, big := p.user("ana", "editor"), make([]byte, 24<<20) // more than the sockets hold
	_, _ = rand.Read(big)                                     // it never fails
	commit := ana.Put(p.open.File("big"), big).Want(t, http.StatusCreated).Field(t, "commit")
	link := ana.Post(p.open.At("office-links", "big"), nil).Field(t, "url")
	var upload tc.Response
	var uploading sync.WaitGroup
	uploading.Go(func() { upload = ana.Put(p.open.File("endless"), trickle{}) })
	downloads := map[string]io.Reader{
		"REST":   p.begin(ana, "GET", p.open.File("big"), nil),
		"WebDAV": p.begin(ana, "GET", davPath(p.open)+"/big", nil),
		"Office": p.begin(cluster.Anonymous().On(1), "GET", officePath(link), nil),
		"git": p.begin(ana.With("Content-Type", "application/x-git-upload-pack-request"), "POST", "/git/cut/open.git/git-upload-pack",
			fmt.Sprintf("0032want %s\n00000009done\n", commit)),
	}
	p.ok(cluster.Admin.Delete(p.path + "/members/" + ana.Name))
	var reading sync.WaitGroup
	for door, download := range downloads {
		reading.Go(func() {
			// At this pace the whole takes 8 s, and what the sockets hold a small part of that.
			var err error
			for ; err == nil; time.Sleep(20 * time.Millisecond) {
				_, err = io.CopyN(io.Discard, download, 64<<10)
			}
			assert.ErrorIs(t, err, io.ErrUnexpectedEOF, door)
		})
	}
	reading.Wait()
	uploading.Wait()
	assert.Contains(t, []int{0, http.StatusNotFound}, upload.Status, "a client that is still sending may miss the answer")
	p.refused(http.StatusNotFound, cluster.Admin.Get(p.open.File("endless")))
}
