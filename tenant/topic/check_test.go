package topic

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/repo"
)

func checkerOf(schema string) (*checker, error) {
	tidy, err := tidySchema([]byte(schema))
	if err != nil {
		return nil, err
	}
	return compile(tidy)
}

func list(n int, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ",")
}

func times(n int, item string) string { return list(n, func(int) string { return item }) }
func numbered(n int, format string) string {
	return list(n, func(i int) string { return fmt.Sprintf(format, i) })
}

func TestASchemaLoadsNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a schema was fetched") }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "schema.json")
	require.NoError(t, os.WriteFile(file, []byte(`{}`), 0o600))
	for _, address := range []string{server.URL + "/schema.json", "file://" + file} {
		for _, schema := range []string{`{"$ref":%q}`, `{"$schema":%q}`, `{"$id":%q,"items":{"$ref":"schema.json"}}`, `{"items":{"$dynamicRef":%q}}`} {
			_, err := checkerOf(fmt.Sprintf(schema, address))
			require.ErrorIs(t, err, repo.ErrInvalid, schema)
		}
	}
}

func TestSchemasThatAreRefused(t *testing.T) {
	doubling := list(60, func(i int) string {
		return fmt.Sprintf(`"%d":{"allOf":[%s]}`, i, times(2, fmt.Sprintf(`{"$ref":"#/$defs/%d"}`, i+1)))
	})
	for schema, reason := range map[string]string{
		`{"type":"text"}`:                         "at '/type'",
		`null`:                                    "got null",
		`{"$ref":"#/$defs/none"}`:                 "not found",
		`{"pattern":"(?=a)"}`:                     "not valid regex",
		`{"$ref":"#"}`:                            "without end",
		`{"maximum":1e999999}`:                    "too far from 1",
		`{"items":{"$id":"urn:inner"}}`:           "$id",
		`{"enum":[` + numbered(5000, "%d") + `]}`: "5000 values",
		`{"pattern":"` + strings.Repeat("[ab]{1000}", 30) + `"}`:       "too large",
		`{"$ref":"#/$defs/0","$defs":{` + doubling + `,"60":{}}}`:      "too many alternatives",
		strings.Repeat(`{"not":`, 40) + `{}` + strings.Repeat(`}`, 40): "nested",
	} {
		_, err := checkerOf(schema)
		require.ErrorContains(t, err, reason, "%.100s", schema)
	}
}

func TestMessagesThatWouldTieUpANodeAreRefused(t *testing.T) {
	deep, numbers := strings.Repeat("[", 30)+strings.Repeat("]", 30), "["+times(30_000, "1")+"]"
	for schema, message := range map[string]string{
		`{"allOf":[` + times(4, `{"items":{"$ref":"#"}}`) + `]}`:            deep,
		`{"not":{"anyOf":[` + times(4, `{"contains":{"$ref":"#"}}`) + `]}}`: deep,
		`{"items":{"allOf":[` + times(1000, `{"minimum":2}`) + `]}}`:        numbers,
		`{"items":{"enum":[` + numbered(4000, "%d.5") + `]}}`:               numbers,
		`{"allOf":[` + times(1000, `{"uniqueItems":true}`) + `]}`:           numbers,
		`{"pattern":"` + strings.Repeat("[ab]{0,1000}", 15) + `c"}`:         `"` + strings.Repeat("a", 60_000) + `"`,
		`{"patternProperties":{` + numbered(1000, `"x%d":{}`) + `}}`:        "{" + numbered(5000, `"%d":0`) + "}",
	} {
		c, err := checkerOf(schema)
		require.NoError(t, err, "%.100s", schema)
		_, err = c.check(t.Context(), []byte(message))
		require.ErrorIs(t, err, repo.ErrTooLarge, "%.100s", schema)
	}
}

func TestLargeMessagesOfUsualSchemasPass(t *testing.T) {
	row := `{"type":"object","required":["id"],"additionalProperties":false,"properties":{
		"id":{"type":"string","pattern":"^[a-z0-9-]{1,64}$"},"at":{"type":"string","format":"date-time"},
		"country":{"enum":[` + numbered(250, `"c%d"`) + `]},"rows":{"type":"array","items":{"$ref":"#"}}}}`
	rows := `{"id":"top","rows":[` + numbered(900, `{"id":"row-%d","at":"2027-01-04T10:00:00Z","country":"c249"}`) + `]}`
	for schema, message := range map[string]string{
		row: rows,
		`{"$schema":"http://json-schema.org/draft-07/schema#",` + row[1:]: rows,
		`{"items":{"type":"integer","minimum":0}}`:                        "[" + times(30_000, "1") + "]",
		`{"uniqueItems":true}`:                                            "[" + numbered(10_000, "%d") + "]",
		`true`:                                                            `null`,
	} {
		c, err := checkerOf(schema)
		require.NoError(t, err, "%.100s", schema)
		checked, err := c.check(t.Context(), []byte(message))
		require.NoError(t, err, "%.100s", schema)
		require.JSONEq(t, message, string(checked))
	}
}
