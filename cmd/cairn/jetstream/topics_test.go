package jetstream_test

import (
	"encoding/json"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

const (
	builds       = "cairn.custom.build.v1.done"
	buildsSchema = `"data_schema": {"type": "object", "properties": {"passed": {"type": "boolean"}}}`
)

func (s *site) request(token, call, body string) *nats.Msg {
	msg := nats.NewMsg("cairn-api." + s.id + "." + call)
	if msg.Data = []byte(body); token != "" {
		msg.Header.Set("authorization", "Bearer "+token)
	}
	return msg
}

// call returns the status of a refusal, or 200, and the answer.
func (s *site) call(token, call, body string) (int, string) {
	var answer *nats.Msg
	eventually(s.t, func(t *assert.CollectT) { // until a node has subscribed
		var err error
		answer, err = s.js.Conn().RequestMsg(s.request(token, call, body), tc.Patience())
		require.NoError(t, err)
	})
	status, err := strconv.Atoi(answer.Header.Get("Nats-Service-Error-Code"))
	if err != nil {
		status = http.StatusOK
	}
	return status, string(answer.Data)
}

func TestServicesRegisterAndPublishOverNATS(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	b.config = "" // it needs no JetStream
	s := prepare(t, 2, b.start().address).start()
	owner, other := s.AddUser(t, "builder", "default", "editor"), s.AddUser(t, "bob", "default", "editor").Token
	viewer, outsider := s.AddUser(t, "vera", "default", "viewer").Token, s.AddUser(t, "otto", "", "").Token
	heard := owner.Events(t, tc.API+"/tenants/default/events?topic="+builds)
	register, publish := "default.register."+builds, "default.publish."+builds
	type row struct {
		token, call, body string
		status            int
		says              string
	}
	run := func(rows ...row) {
		for _, r := range rows {
			status, answer := s.call(r.token, r.call, r.body)
			require.Equal(t, r.status, status, "%+v: %s", r, answer)
			require.Contains(t, answer, r.says)
		}
	}
	run(
		row{"", register, "{" + buildsSchema + "}", 401, "Authorization: Bearer"},
		row{"wrong", register, "{" + buildsSchema + "}", 401, "wrong or revoked"},
		row{outsider, register, "{" + buildsSchema + "}", 404, ""},
		row{viewer, register, "{" + buildsSchema + "}", 403, "editor"},
		row{owner.Token, register, "{", 400, "JSON"},
		row{owner.Token, publish, "{}", 404, "no topic"},
		row{owner.Token, register, "\uFEFF{" + buildsSchema + `, "ttl": 600, "policy": {"read": {"role": "viewer"}}}`, 200, `"owner":"builder"`},
		row{other, register, "{" + buildsSchema + "}", 403, "registered by builder"},
		row{other, publish, "{}", 403, "policy"},
		row{other, "default.delete." + builds, "", 403, "policy"},
		row{"", publish, "{}", 401, ""},
		row{owner.Token, publish, `{"passed": "yes"}`, 400, "/passed"},
		row{owner.Token, publish, "", 400, ""},
		row{owner.Token, publish, "\"\xff\"", 400, "Unicode"},
		row{tc.AdminToken, "default.publish.cairn.content.file.v1.create", "{}", 403, "Cairn's own"},
		row{tc.AdminToken, "_.register." + builds, "{" + buildsSchema + "}", 404, ""},
		row{owner.Token, "%64efault.publish." + builds, "{}", 404, ""},
		row{owner.Token, "default", "{}", 404, "no such call"},
	)

	// A node writes to no subject but an inbox for its caller.
	misdirected := s.request(owner.Token, publish, `{"passed": false}`)
	misdirected.Reply = "cairn.content.file.v1.create.default.loans"
	overheard, err := s.js.Conn().SubscribeSync(misdirected.Reply)
	require.NoError(t, err)
	require.NoError(t, s.js.Conn().PublishMsg(misdirected))
	run(row{owner.Token, publish, `{"passed": true}`, 200, `"sequence"`})
	require.Contains(t, heard.Next(t).Data, `"data":{"passed":true}`, "it is the first that was stored")
	_, err = overheard.NextMsg(10 * time.Millisecond)
	require.ErrorIs(t, err, nats.ErrTimeout)

	s.Admin.Put(tc.API+"/maintenance", tc.Object{"read_only": true}).Want(t, http.StatusOK)
	run(row{owner.Token, publish, "{}", 503, "read_only"})
	s.Admin.Put(tc.API+"/maintenance", tc.Object{"read_only": false}).Want(t, http.StatusOK)

	// A heartbeat always expires, and revives its topic through whichever node is left.
	var registered struct{ Expires time.Time }
	_, answer := s.call(owner.Token, register, "{"+buildsSchema+"}")
	require.NoError(t, json.Unmarshal([]byte(answer), &registered))
	require.WithinDuration(t, time.Now(), registered.Expires, time.Minute)
	run(row{owner.Token, register, "{" + buildsSchema + `, "ttl": 1}`, 200, ""})
	require.NoError(t, s.Nodes[1].Stop())
	eventually(t, func(t *assert.CollectT) {
		assert.Equal(t, http.StatusNotFound, owner.Get(tc.API+"/tenants/default/topics/"+builds).Status)
	})
	run(
		row{owner.Token, publish, "{}", 404, "expired"},
		row{owner.Token, register, "{" + buildsSchema + "}", 200, ""},
		row{owner.Token, publish, "{}", 200, ""},
		row{owner.Token, "default.delete." + builds, "", 200, ""},
		row{owner.Token, publish, "{}", 404, ""},
	)
}
