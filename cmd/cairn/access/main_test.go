// Package access tests groups, roles in repositories, tokens and the end of access, on real nodes.
package access

import (
	"log"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// cluster has two nodes that cannot reach their NATS, so whatever one learns of the other is through the directory.
var cluster *tc.Cluster

func TestMain(m *testing.M) {
	deaf, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go func() {
		for conn, err := deaf.Accept(); err == nil; conn, err = deaf.Accept() {
			_ = conn.Close()
		}
	}()
	if cluster, err = tc.Prepare(tc.Options{Args: []string{"--nats-url", "nats://" + deaf.Addr().String()}}); err == nil {
		err = cluster.StartAll()
	}
	if err != nil {
		log.Fatal(err)
	}
	defer cluster.Close()
	tc.Main(m)
}

// place is a tenant with two repositories, each with the file a.txt that says "word" and the repository's name.
type place struct {
	*testing.T
	name, path   string
	open, closed tc.Repo
}

func newPlace(t *testing.T, name string) place {
	p := place{T: t, name: name, path: tc.API + "/tenants/" + name}
	p.ok(cluster.Admin.Post(tc.API+"/tenants", tc.Object{"name": name}))
	p.open, p.closed = cluster.AddRepo(t, name, "open"), cluster.AddRepo(t, name, "closed")
	p.ok(cluster.Admin.Put(p.open.File("a.txt"), "word open"), cluster.Admin.Put(p.closed.File("a.txt"), "word closed"))
	return p
}

// user returns a new one, on the node that the operator does not use.
func (p place) user(name, role string) tc.Client {
	return cluster.AddUser(p, p.name+"-"+name, p.name, role).On(1)
}

func (p place) ok(responses ...tc.Response) {
	p.Helper()
	for _, r := range responses {
		require.NoError(p, r.Err)
		require.Less(p, r.Status, http.StatusMultipleChoices, r.String())
	}
}

func (p place) refused(status int, responses ...tc.Response) {
	p.Helper()
	for _, r := range responses {
		r.Want(p, status)
	}
}

func (p place) grant(r tc.Repo, user tc.Client, role string) {
	p.ok(cluster.Admin.Put(r.Path+"/roles/users/"+user.Name, tc.Object{"role": role}))
}

func (p place) reposOf(user tc.Client) []string {
	return user.Get(tc.API+"/repos/"+p.name).Column(p, "repos", "name")
}

// token returns the user with a new token, and its address.
func (p place) token(user tc.Client, terms tc.Object) (_ tc.Client, path string) {
	terms["name"], path = "test", tc.API+"/users/"+user.Name+"/tokens"
	made := user.Post(path, terms).Want(p, http.StatusCreated)
	user.Token = made.Field(p, "token")
	return user, path + "/" + made.Field(p, "id")
}

func davPath(r tc.Repo) string { return "/dav/" + r.FullName() }

func remote(user tc.Client, r tc.Repo) string {
	return strings.Replace(user.URL(), "//", "//"+user.Name+":"+user.Token+"@", 1) + "/git/" + r.FullName() + ".git"
}

// pushes reports whether stock git, having cloned, can push a commit.
func (p place) pushes(user tc.Client, r tc.Repo) bool {
	return strings.Contains(user.Bash(p.T, `git clone -q `+remote(user, r)+` .
		git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m Push
		if git push -q; then echo pushed; fi`), "pushed")
}

func officePath(link string) string {
	_, rest, _ := strings.Cut(link, "/office/")
	return "/office/" + rest
}
