package faults

import (
	"net/http"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

// requireSpread checks what the load does not: that changes of access on one
// node hold on all at once, and that a save there reaches every subscriber and
// every search index. It returns how long the subscribers waited.
func (r *rig) requireSpread(from *member) time.Duration {
	t := r.t
	t.Helper()
	admin, guest, tokens := r.cluster.Admin.Via(from.url()), r.users["bob"], testcluster.API+"/users/bob/tokens"
	issued := admin.Post(tokens, testcluster.Object{"name": "brief"}).Want(t, http.StatusCreated)
	guest.Token = issued.Field(t, "token")
	for _, m := range r.nodes {
		guest.Via(m.url()).Get(r.repo.File(quietFile)).Want(t, http.StatusOK)
	}
	admin.Delete(tokens+"/"+issued.Field(t, "id")).Want(t, http.StatusNoContent)
	for _, m := range r.nodes {
		guest.Via(m.url()).Get(r.repo.File(quietFile)).Want(t, http.StatusUnauthorized)
	}

	c := r.edit(from, quietFile)
	word := strings.ReplaceAll(c.value, " ", "")
	c.value = word
	commit, saved := r.must(from, c).commit, time.Now()
	for _, f := range r.followers {
		_, err := f.until(commit)
		require.NoError(t, err, f.node.Options.Name)
	}
	waited := time.Since(saved)
	for _, m := range r.nodes {
		testcluster.Within(t, testcluster.Patience(), func(t *assert.CollectT) {
			found := r.users["ana"].Via(m.url()).Get(testcluster.API + "/search?q=" + word)
			assert.Contains(t, found.Column(t, "hits", "path"), quietFile)
		})
	}
	return waited
}
