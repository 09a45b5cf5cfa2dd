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
		require.ErrorContains(t, json.Unmarshal([]byte(body), &commitBody{}), "unknown field")
	}
}
