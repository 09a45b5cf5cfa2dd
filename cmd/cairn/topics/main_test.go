// Package topics tests the registry, the ledgers and who may read what, on real nodes.
package topics

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"

	tc "github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

const (
	inDefault  = tc.API + "/tenants/default"
	everything = tc.API + "/cluster/events"
	builds     = "cairn.custom.build.v1.done"
	// The reference must still lead somewhere once the schema is part of a message's.
	buildSchema = `{"type":"object","required":["passed"],"properties":{"passed":{"$ref":"#/$defs/flag"}},"$defs":{"flag":{"type":"boolean"}}}`
)

func TestMain(m *testing.M) { tc.Main(m) }

func topicPath(name string) string { return inDefault + "/topics/" + name }

// register takes the further members of the body, each with a comma before it.
func register(c tc.Client, name, more string) tc.Response {
	return c.Put(topicPath(name), `{"data_schema":`+buildSchema+more+`}`)
}

func publish(c tc.Client, name string) tc.Response {
	return c.Post(topicPath(name)+"/messages", `{"passed":true}`)
}

func listed(t tc.T, c tc.Client) []string { return c.Get(tc.API+"/topics").Column(t, "topics", "name") }

// until returns a stream's events up to the first of a topic, and with it.
func until(t *testing.T, s *tc.Stream, topic string) (events []tc.Event) {
	t.Helper()
	for len(events) == 0 || events[len(events)-1].Topic != topic {
		events = append(events, s.Next(t))
	}
	return events
}

func topicsOf(events []tc.Event) (topics []string) {
	for _, e := range events {
		topics = append(topics, e.Topic)
	}
	return topics
}

func dataOf(t *testing.T, e tc.Event) tc.Object {
	var message struct{ Data tc.Object }
	require.NoError(t, json.Unmarshal([]byte(e.Data), &message))
	return message.Data
}

func parse(t *testing.T, text string) any {
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	require.NoError(t, err)
	return value
}

// schemasIn returns a function that compiles the schema at a JSON pointer in a document.
func schemasIn(t *testing.T, document string) func(pointer string) *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	require.NoError(t, compiler.AddResource("urn:document", parse(t, document)))
	return func(pointer string) *jsonschema.Schema {
		schema, err := compiler.Compile("urn:document#" + pointer)
		require.NoError(t, err)
		return schema
	}
}

func ok(t *testing.T, responses ...tc.Response) {
	t.Helper()
	for _, r := range responses {
		require.True(t, r.Status >= http.StatusOK && r.Status < http.StatusMultipleChoices, "%s", r)
	}
}
