package web

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzLoneSurrogates holds that exactly the strings which decoding would alter are noticed.
func FuzzLoneSurrogates(f *testing.F) {
	for _, text := range []string{`\ud83d\ude00`, `a\ud800b`, `\udce9`, `\\ud800`, `\ud800\ud800`, `\n\u00e9`, `\ud800`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		quoted, decoded := []byte(`"`+text+`"`), ""
		lone := hasLoneSurrogate(quoted)
		if json.Unmarshal(quoted, &decoded) == nil && !strings.ContainsRune(text, '\ufffd') && !strings.Contains(strings.ToLower(text), "fffd") {
			require.Equal(t, strings.ContainsRune(decoded, '\ufffd'), lone)
		}
	})
}

func TestACommitWithAnUnknownMemberIsRefused(t *testing.T) {
	for _, body := range []string{`{"ref":"x","changes":[]}`, `{"changes":[{"op":"delete","path":"f","ifMatch":"1"}]}`} {
		require.ErrorContains(t, decodeJSON(strings.NewReader(body), maxJSON, &commitBody{}), "unknown field")
	}
}

// FuzzCommitBodies holds that no malformed JSON passes for a commit.
func FuzzCommitBodies(f *testing.F) {
	const whole = `{"message":"m","changes":[{"op":"put","path":"a","content":"b"},{"op":"delete","path":"c"}] }`
	for i := range len(whole) {
		f.Add(whole[:i] + whole[i+1:])
		f.Add(whole[:i+1])
	}
	for _, text := range []string{whole + "}", whole + whole, `{"changes":[],}`, `{"changes":[{},]}`, `{"changes":[}}`, `{"changes":[]]`, `[]`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var body, plain commitBody
		if err := body.decodeFrom([]byte(text)); err == nil || text == whole {
			require.NoError(t, err)
			require.NoError(t, json.Unmarshal([]byte(text), &plain))
			require.Subset(t, body.Changes, plain.Changes)
		}
	})
}
