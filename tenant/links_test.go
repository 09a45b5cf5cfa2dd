package tenant

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/disk"
)

func TestLinkOutlivesItsTimeOnlyIfOpenedInIt(t *testing.T) {
	const token = "a-token-for-the-test"
	ctx := t.Context()
	dir, err := repo.Open(t.TempDir(), repo.Options{Log: slog.New(slog.NewTextHandler(t.Output(), nil))})
	require.NoError(t, err)
	t.Cleanup(dir.Close)
	a := Open(dir, DefaultName)
	_, err = a.Found(ctx, token)
	require.NoError(t, err)
	caller, err := a.Authenticate(ctx, Credentials{Token: token})
	require.NoError(t, err)
	snapshot, err := dir.Create(ctx, repo.Name{Tenant: DefaultName, Repo: "loans"})
	require.NoError(t, err)
	_, err = snapshot.Repo().Commit(ctx, repo.Save{Actor: caller.Actor(), Changes: []repo.Change{{Op: repo.Put, Path: "a.docx", Content: repo.Bytes(nil)}}})
	require.NoError(t, err)
	snapshot = snapshot.Repo().Latest()

	// age moves all that is stored about a link into the past.
	age := func(secret string, by time.Duration) {
		for _, key := range []string{secret, openedMark(secret)} {
			s, err := a.sessions.find(key)
			if require.NoError(t, err); s.Expires.IsZero() {
				continue
			}
			if s.Expires = s.Expires.Add(-by); s.Link != nil {
				s.Link.OpenBy = s.Link.OpenBy.Add(-by)
			}
			require.NoError(t, disk.Remove(a.sessions.pathOf(key)))
			require.NoError(t, a.sessions.keep(key, s))
			a.sessions.known.Purge()
		}
	}
	for name, c := range map[string]struct {
		opened, locked bool
		age            time.Duration
		works          bool
	}{
		"fresh":            {age: 14 * time.Minute, works: true},
		"never opened":     {age: 16 * time.Minute},
		"opened":           {opened: true, age: 11 * time.Hour, works: true},
		"opened yesterday": {opened: true, age: 13 * time.Hour},
		"still locked":     {opened: true, locked: true, age: 6 * 24 * time.Hour, works: true},
		"locked too long":  {opened: true, locked: true, age: 8 * 24 * time.Hour},
	} {
		link, secret, err := caller.CreateLink(Credentials{Token: token}, snapshot, "", "a.docx")
		require.NoError(t, err)
		_, _, _, err = a.FollowLink(ctx, secret, Viewer, c.opened)
		require.NoError(t, err)
		visitor := repo.Visitor{Actor: caller.Actor()}
		if c.locked {
			visitor.Only, visitor.Link = link.Path, link.ID
		}
		drive, err := snapshot.Drive("", visitor)
		require.NoError(t, err)
		_, _, err = drive.Lock(ctx, repo.DriveLock{Path: "a.docx", Shared: true, TTL: time.Hour})
		require.NoError(t, err)
		age(secret, c.age)
		if _, _, _, err = a.FollowLink(ctx, secret, Editor, true); c.works {
			require.NoError(t, err, name)
		} else {
			require.ErrorIs(t, err, errDeadLink, name)
		}
	}
}
