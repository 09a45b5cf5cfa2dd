package testcluster

import (
	"net/http"
)

// AddUser creates a user with a token and no password. Unless role is empty, it
// makes them a member of the tenant.
func (c *Cluster) AddUser(t T, name, tenant, role string) Client {
	t.Helper()
	c.Admin.Post(API+"/users", Object{"name": name}).Want(t, http.StatusCreated)
	token := c.Admin.Post(API+"/users/"+name+"/tokens", Object{"name": "tests"}).Want(t, http.StatusCreated).Field(t, "token")
	if role != "" {
		c.Admin.Put(API+"/tenants/"+tenant+"/members/"+name, Object{"role": role}).Want(t, http.StatusOK)
	}
	return Client{Name: name, Token: token, cluster: c}
}

// Repo says where a repository is, or would be.
type Repo struct {
	Tenant, Name string
	// Path is the start of its REST calls.
	Path string
	// Dir is the bare repository, as node 0 sees it.
	Dir string
}

// Repo returns the addresses of a repository, and does not create it.
func (c *Cluster) Repo(tenant, name string) Repo {
	return Repo{tenant, name, API + "/repos/" + Escape(tenant+"/"+name), c.Path(tenant, name+".git")}
}

// AddRepo creates an empty repository.
func (c *Cluster) AddRepo(t T, tenant, name string) Repo {
	t.Helper()
	c.Admin.Post(API+"/repos/"+tenant, Object{"name": name}).Want(t, http.StatusCreated)
	return c.Repo(tenant, name)
}

// At returns the address of a call, such as "tree" or "locks", for a path that is not yet escaped.
func (r Repo) At(call, path string) string { return r.Path + "/" + call + "/" + Escape(path) }

// File returns the address of a file.
func (r Repo) File(path string) string { return r.At("files", path) }

// FullName is the name that search takes and gives.
func (r Repo) FullName() string { return r.Tenant + "/" + r.Name }
