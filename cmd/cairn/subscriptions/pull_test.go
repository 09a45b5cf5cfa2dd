package subscriptions

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

func TestEventsComeUntilTheyAreAcknowledged(t *testing.T) {
	s := newScene(t)
	s.save(s.loans, "before")
	vera := s.user("vera", "viewer")
	builds := s.subscribe(vera, "builds", files)
	none := builds.pull("")
	require.Empty(t, none.Messages)
	builds.ack(none.Cursor).Want(t, http.StatusNoContent)

	waiting := make(chan tc.Response)
	go func() { waiting <- builds.On(1).Get(builds.path + "/messages?wait=50") }()
	s.save(s.loans, "a")
	require.Equal(t, []string{"a"}, (<-waiting).Column(t, "messages", "path"))

	later := s.AddRepo(t, s.tenant, "later")
	s.save(later, "b")
	s.save(s.loans, "c")
	s.subscribe(vera, "builds", files) // as a service does at each start
	require.Equal(t, []string{"a", "b", "c"}, paths(builds.pull("").Messages), "the oldest first")
	require.Equal(t, status{Owner: vera.Name, State: "active", Lag: 3, LagExact: true}, builds.status(t))
	require.ElementsMatch(t, []string{"a", "b", "c"}, paths(builds.drain("limit=1")))
	require.Zero(t, builds.status(t).Lag)

	builds.Delete(builds.path).Want(t, http.StatusNoContent)
	builds.on(1).Get(builds.path+"/messages").Want(t, http.StatusNotFound)
}

func TestASubscriptionOutlivesEveryNodeAndFollowsRepositoriesAround(t *testing.T) {
	s := ownCluster(t, tc.Options{})
	audit := s.subscribe(s.Admin, "audit", files, "cairn.content.repo.v1.rename", "cairn.content.repo.v1.delete")
	s.save(s.loans, "a", "b")
	first := audit.pull("limit=1")
	s.Admin.Patch(s.loans.Path, tc.Object{"name": "leases"}).Want(t, http.StatusOK)
	leases := s.Repo(s.tenant, "leases")
	s.save(leases, "c")
	s.Admin.Delete(leases.Path).Want(t, http.StatusNoContent)
	for _, node := range s.Nodes {
		node.Kill()
	}
	require.NoError(t, s.StartAll())

	audit.on(1).ack(first.Cursor).Want(t, http.StatusNoContent)
	events := audit.drain("")
	require.Equal(t, []string{"b", "", "c", ""}, paths(events))
	require.Equal(t, "cairn.content.repo.v1.delete", events[3].Topic)

	trash := tc.API + "/tenants/default/trash"
	s.Admin.Post(trash+"/"+s.Admin.Get(trash).Column(t, "repos", "id")[0]+"/restore", nil).Want(t, http.StatusOK)
	s.save(leases, "d")
	s.save(s.AddRepo(t, s.tenant, "loans"), "new")
	require.ElementsMatch(t, []string{"d", "new"}, paths(audit.drain("")))
}

func TestAPurgedRepositorysEventsWaitForTheirSubscriber(t *testing.T) {
	s := ownCluster(t, tc.Options{Nodes: 1})
	audit := s.subscribe(s.Admin, "audit", files)
	s.subscribe(s.Admin, "indifferent", "cairn.content.lock.>")
	s.save(s.loans, "a", "b")
	s.Admin.Delete(s.loans.Path).Want(t, http.StatusNoContent)
	trash := tc.API + "/tenants/default/trash"
	s.Admin.Delete(trash+"/"+s.Admin.Get(trash).Column(t, "repos", "id")[0]).Want(t, http.StatusNoContent)

	shell, node := tc.NewShell(t), s.Nodes[0]
	shell.Must("backup", "copy", "--git-dir", node.Options.GitDir)
	require.NoError(t, node.Stop())
	node.Options.GitDir = filepath.Join(t.TempDir(), "restored")
	shell.Must("restore", "copy", "--git-dir", node.Options.GitDir)
	require.NoError(t, node.Start()) // a node reaps as it starts
	defer func() { node.Kill() }()   // whichever process it is by then
	events := audit.drain("")
	require.Equal(t, []string{"a", "b"}, paths(events))
	require.Equal(t, "loans", events[0].Repo)

	require.NoError(t, node.Stop())
	require.NoError(t, node.Start())
	tc.Within(t, tc.Patience(), func(t *assert.CollectT) {
		left, err := os.ReadDir(filepath.Join(node.Options.GitDir, ".cairn", "purged", "default"))
		require.NoError(t, err)
		require.Empty(t, left)
	})
}

func TestNoOtherCursorMovesASubscription(t *testing.T) {
	s := newScene(t)
	mine, other := s.subscribe(s.Admin, "mine", files), s.subscribe(s.Admin, "other", files)
	s.save(s.loans, "a", "b", "c")
	one, two := mine.pull("limit=1").Cursor, mine.pull("limit=2").Cursor
	mine.ack(two).Want(t, http.StatusNoContent)
	mine.ack(one).Want(t, http.StatusNoContent)
	for _, wrong := range []string{"", "nonsense", "~", other.pull("").Cursor, strings.Replace(two, "~", "0~", 1)} {
		mine.ack(wrong).Want(t, http.StatusBadRequest)
	}
	require.Equal(t, []string{"c"}, paths(mine.pull("").Messages))

	mine.rewind("start").Want(t, http.StatusOK)
	mine.on(1).ack(two).Want(t, http.StatusConflict)
	all := mine.pull("")
	require.Equal(t, []string{"a", "b", "c"}, paths(all.Messages))
	mine.Delete(mine.path).Want(t, http.StatusNoContent)
	s.subscribe(s.Admin, "mine", files).ack(all.Cursor).Want(t, http.StatusConflict)
}

func TestARestoreKeepsPositionsAndVoidsLaterCursors(t *testing.T) {
	s := ownCluster(t, tc.Options{Nodes: 1})
	audit := s.subscribe(s.Admin, "audit", files)
	s.save(s.loans, "done", "waiting")
	audit.ack(audit.pull("limit=1").Cursor).Want(t, http.StatusNoContent)
	shell, node := tc.NewShell(t), s.Nodes[0]
	shell.Must("backup", "copy", "--git-dir", node.Options.GitDir)
	s.save(s.loans, "lost")
	late := audit.pull("").Cursor
	require.NoError(t, node.Stop())

	node.Options.GitDir = filepath.Join(t.TempDir(), "restored")
	shell.Must("restore", "copy", "--git-dir", node.Options.GitDir)
	require.NoError(t, node.Start())
	defer node.Kill()
	s.save(s.loans, "with the number of the lost one")
	audit.ack(late).Want(t, http.StatusConflict)
	require.Equal(t, []string{"waiting", "with the number of the lost one"}, paths(audit.drain("")))
}

func TestRewindToATime(t *testing.T) {
	s := newScene(t)
	for i := range 12 {
		s.save(s.loans, fmt.Sprint(i))
	}
	replay := s.subscribe(s.Admin, "replay", files)
	replay.rewind("start").Want(t, http.StatusOK)
	all := replay.pull("").Messages
	require.Len(t, all, 12)
	for _, e := range all {
		replay.rewind(e.Time.Format(time.RFC3339Nano)).Want(t, http.StatusOK)
		from := slices.IndexFunc(all, func(other tc.Event) bool { return other.Time.Equal(e.Time) })
		require.Equal(t, all[from:], replay.pull("").Messages)
	}
	for _, end := range []string{"now", "2999-01-01T00:00:00+02:00"} {
		require.Equal(t, "0", replay.rewind(end).Want(t, http.StatusOK).Field(t, "lag"))
	}
	require.Contains(t, replay.rewind("yesterday").Want(t, http.StatusBadRequest).Text(), "start, now")
}

func TestManyRepositoriesTakeTurnsWithSmallCursors(t *testing.T) {
	s := newScene(t)
	all := s.subscribe(s.Admin, "all", files)
	want := s.saveMany(s.loans, "busy", 2500)
	for i := range 40 {
		want = append(want, fmt.Sprint("quiet", i))
		s.save(s.AddRepo(t, s.tenant, fmt.Sprint("r", i)), want[len(want)-1])
	}
	var got []string
	for pulls := 1; len(got) < len(want); pulls++ {
		p := all.on(pulls).pull("limit=100&wait=30")
		require.NotEmpty(t, p.Messages)
		require.Less(t, len(p.Cursor), 1200)
		all.ack(p.Cursor).Want(t, http.StatusNoContent)
		if got = append(got, paths(p.Messages)...); pulls == 4 {
			require.Subset(t, got, want[2500:], "a backlog in one holds up no other")
		}
	}
	require.Equal(t, want[:2500], slices.DeleteFunc(got, func(path string) bool { return strings.HasPrefix(path, "quiet") }))
	require.Empty(t, all.pull("").Messages)
}

func TestALongRunThatTheFilterPassesOverIsReadOnce(t *testing.T) {
	s := newScene(t)
	deletions := s.subscribe(s.Admin, "deletions", "cairn.content.file.v1.delete")
	s.saveMany(s.loans, "noise", 3000)
	s.Admin.Delete(s.loans.File("noise/00007")).Want(t, http.StatusOK)
	require.Equal(t, 1, deletions.status(t).Lag)
	require.Equal(t, []string{"noise/00007"}, paths(deletions.pull("limit=1").Messages))
	// A wider filter shows where the position is: past the run, and before what is not acknowledged.
	require.Equal(t, []string{"noise/00007"}, paths(s.subscribe(s.Admin, "deletions", files).drain("")))
}

func TestASubscriptionGivesOnlyWhatItsOwnerMayRead(t *testing.T) {
	s := newScene(t)
	vera, ben, ada := s.user("vera", "viewer"), s.user("ben", "editor"), s.user("ada", "admin")
	hers, admins := s.subscribe(vera, "hers", files, "cairn.identity.>"), s.subscribe(ada, "admins", "cairn.identity.>")
	stranger := s.user("sam", "")
	s.Admin.Put(s.member(ben), tc.Object{"role": "viewer"}).Want(t, http.StatusOK)
	s.save(s.loans, "a")
	require.Equal(t, []string{"cairn.content.file.v1.create"}, topics(hers.drain("")))
	require.Equal(t, []string{"cairn.identity.member.v1.update"}, topics(admins.pull("wait=30").Messages))

	list := strings.TrimSuffix(hers.path, "/hers")
	require.Equal(t, []string{"hers"}, vera.Get(list).Column(t, "subscriptions", "name"))
	require.Equal(t, []string{"admins", "hers"}, ada.Get(list).Column(t, "subscriptions", "name"))
	for user, refusal := range map[*tc.Client]int{&ben: http.StatusForbidden, &stranger: http.StatusNotFound} {
		theirs := s.sub(*user, "hers")
		for _, answer := range []tc.Response{user.Get(hers.path), user.Get(hers.path + "/messages"), theirs.ack("x"), theirs.rewind("now"), user.Delete(hers.path)} {
			answer.Want(t, refusal)
		}
	}
	s.Anonymous().Get(hers.path+"/messages").Want(t, http.StatusUnauthorized)
	ada.Get(hers.path+"/messages").Want(t, http.StatusForbidden)
	ben.Put(hers.path, tc.Object{"topics": []string{files}}).Want(t, http.StatusConflict)
	ben.Put(hers.path, tc.Object{"topics": []string{files}, "take_over": true}).Want(t, http.StatusForbidden)

	waiting := make(chan tc.Response)
	go func() { waiting <- vera.On(1).Get(hers.path + "/messages?wait=50") }()
	s.Admin.Delete(s.member(vera)).Want(t, http.StatusNoContent)
	s.save(s.loans, "secret")
	(<-waiting).Want(t, http.StatusNotFound)
	taken := s.sub(ada, "hers")
	require.Equal(t, "stopped", taken.status(t).State)
	ada.Put(hers.path, tc.Object{"topics": []string{files}, "take_over": true}).Want(t, http.StatusOK)
	require.Equal(t, []string{"secret"}, paths(taken.drain("")), "it has kept its position")
}

func TestANarrowTokenLosesNoEventThatItsOwnerMayRead(t *testing.T) {
	s := newScene(t)
	ada := s.user("ada", "admin")
	whole, writer := s.subscribe(ada, "all", files, "cairn.identity.member.>"), ada
	writer.Token = ada.Post(tc.API+"/users/"+ada.Name+"/tokens", tc.Object{"name": "w", "scope": "write"}).Want(t, http.StatusCreated).Field(t, "token")
	s.user("ben", "viewer")
	s.save(s.loans, "a")
	narrow := s.sub(writer, "all")
	first := narrow.pull("wait=30")
	require.Equal(t, []string{"a"}, paths(first.Messages))
	narrow.ack(first.Cursor).Want(t, http.StatusNoContent)
	require.Contains(t, writer.Get(narrow.path+"/messages?wait=300").Want(t, http.StatusForbidden).Text(), "cairn.identity.member.v1.add")
	require.Equal(t, []string{"cairn.identity.member.v1.add"}, topics(whole.drain("")))
	require.Empty(t, narrow.drain(""))
}

func TestEventsOfNoTenantAreForOperators(t *testing.T) {
	s := newScene(t)
	ada, cluster := s.user("ada", "admin"), s
	cluster.tenant = ".cluster"
	users := cluster.subscribe(s.Admin, "users", "cairn.identity.user.v1.create")
	ada.Put(users.path+"2", tc.Object{"topics": []string{everything}}).Want(t, http.StatusForbidden)
	ada.Get(users.path+"/messages").Want(t, http.StatusForbidden)
	s.user("new", "")
	e := users.on(1).pull("wait=30").Messages[0]
	require.Equal(t, []string{"cairn.identity.user.v1.create", ""}, []string{e.Topic, e.Tenant})
	s.Admin.Get(tc.API+"/tenants/%2F/subscriptions").Want(t, http.StatusNotFound)
}

func TestBadSubscriptionsAreRefusedWithTheReason(t *testing.T) {
	s := newScene(t)
	at := s.subscribe(s.Admin, "pulled", files).path
	for body, reason := range map[string]string{
		`{}`:                                     "Name the topics",
		`{"topics":["cairn.>.file"]}`:            "can match no topic",
		`{"topics":["cairn.>"],"url":"ftp://a"}`: "must look like",
		`{"topics":["cairn.>"],"url":"http://a:b@127.0.0.1/"}`: "name or password",
	} {
		require.Contains(t, s.Admin.Put(at+"2", body).Want(t, http.StatusBadRequest).Text(), reason)
	}
	s.Admin.Put(at+"%20x", tc.Object{"topics": []string{files}}).Want(t, http.StatusBadRequest)
	s.Admin.Get(at+"/messages?wait=-1").Want(t, http.StatusBadRequest)
	s.Admin.Get(at+"/deliveries").Want(t, http.StatusConflict)
	for i := range 199 {
		s.subscribe(s.Admin, fmt.Sprint("s", i), files)
	}
	require.Contains(t, s.Admin.Put(at+"2", tc.Object{"topics": []string{files}}).Want(t, http.StatusRequestEntityTooLarge).Text(), "200 are one user's")
}
