package web

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/tenant/admission"
)

// overNATS returns the code of the error, if any, of a call about acme's topic.
func (n *neighbours) overNATS(user, verb string) string {
	message := cluster.Message{Subject: "acme." + verb + "." + zebraTopic, Header: map[string][]string{"Authorization": {"Bearer " + n.tokens[user]}}, Data: []byte(`{"data_schema":{}}`)}
	return n.server.AnswerNATS(cluster.Request{Message: message, Private: true}).Get("Nats-Service-Error")
}

func TestPolicyHoldsAndIsCountedAtTheSideDoors(t *testing.T) {
	t.Parallel()
	n := newNeighbours(t)
	acme, rival := n.must("ana", get, inAcme, "")["id"].(string), n.must("eve", get, api+"/tenants/rival", "")["id"].(string)

	n.must(theOperator, put, api+"/tenants/rival/members/ana", `{"role":"viewer"}`)
	n.server.Admission.Drain()
	const searches = 60
	for range searches {
		n.must("ana", get, searchPath+"?q=see", "")
	}
	used := n.server.Admission.Drain()
	assert.EqualValues(t, searches, used[acme].Requests+used[rival].Requests, "a search of two tenants is one's or the other's")
	assert.Positive(t, min(used[acme].BytesOut, used[rival].BytesOut))

	n.must(theOperator, patch, inAcme, `{"state":"suspended"}`)
	for _, verb := range []string{"register", "publish", "delete"} {
		assert.Equal(t, "tenant_suspended", n.overNATS("ana", verb))
		assert.Equal(t, "not_found", n.overNATS("eve", verb))
	}
	n.server.Admission.Drain()
	n.call("ana", get, inLoans, "")
	n.call("eve", get, inLoans, "")
	assert.Equal(t, map[string]admission.Usage{acme: {Requests: 1, Refusals: 1}}, n.server.Admission.Drain())

	n.must(theOperator, patch, inAcme, `{"state":"active","max_requests":1}`)
	var code string
	for range 100 {
		if code = n.overNATS("ana", "register"); code != "" {
			break
		}
	}
	assert.Equal(t, "over_limit", code)
	_, trail := n.call(theOperator, get, inAcme+"/audit?kind=refusal&q=NATS", "")
	assert.Contains(t, trail, `"tenant_suspended"`)
	assert.Contains(t, trail, `"over_limit"`)
}

func TestARefusedPushIsAudited(t *testing.T) {
	t.Parallel()
	n := newNeighbours(t)
	n.must(theOperator, put, inAcme+"/members/eve", `{"role":"editor"}`)
	tip := n.must("ana", put, inLoans+"/files/last", "last")["commit"].(string)
	n.must("ana", post, inLoans+"/branches", `{"name":"stable"}`)
	n.must("ana", put, inLoans+"/protections/stable", `{}`)

	// Git's protocol refuses with the status 200.
	deletion := tip + " " + strings.Repeat("0", len(tip)) + " refs/heads/stable\x00report-status"
	request, err := http.NewRequestWithContext(t.Context(), post, n.url+"/git/acme/loans.git/git-receive-pack", strings.NewReader(fmt.Sprintf("%04x%s0000", 4+len(deletion), deletion)))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+n.tokens["eve"])
	request.Header.Set("Content-Type", "application/x-git-receive-pack-request")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	report, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Contains(t, string(report), "ng refs/heads/stable")

	_, trail := n.call("ana", get, inAcme+"/audit?action=forbidden&actor=eve", "")
	assert.Contains(t, trail, "git-receive-pack")
}

func TestALockIsNotBrokenUnlessThatIsAudited(t *testing.T) {
	t.Parallel()
	n := newNeighbours(t)
	const lock = inLoans + "/locks/zebra.txt?force=true"
	trail := n.server.Accounts.AuditLog().Path(n.must("ana", get, inAcme, "")["id"].(string))
	require.NoError(t, os.Rename(trail, filepath.Join(t.TempDir(), "away")))
	require.NoError(t, os.WriteFile(trail, nil, 0o600))
	for _, method := range []string{del, put} {
		status, _ := n.call(theOperator, method, lock, "")
		assert.GreaterOrEqual(t, status, http.StatusInternalServerError)
	}
	_, locks := n.call("ana", get, inLoans+"/locks", "")
	assert.Contains(t, locks, `"owner":"ana"`)

	require.NoError(t, os.Remove(trail))
	n.must(theOperator, del, lock, "")
	assert.Len(t, n.must("ana", get, inAcme+"/audit?kind=unlock", "")["entries"], 1)
}
