package cluster

import (
	"fmt"
	"net/url"
	"strings"
)

// Escape turns a name into one token of a subject, which no other name gives.
// The empty name is "_", and those that Cairn lets users choose stay as they are.
func Escape(name string) string {
	if name == "" {
		return "_"
	}
	var token strings.Builder
	for i, c := range []byte(name) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_' && i > 0 {
			token.WriteByte(c)
		} else {
			fmt.Fprintf(&token, "%%%02X", c)
		}
	}
	return token.String()
}

// Unescape returns the name that gives a token, or "" if none does.
// So a name has no second spelling that would get round a rule about subjects.
func Unescape(token string) string {
	if name, err := url.PathUnescape(token); err == nil && Escape(name) == token {
		return name
	}
	return ""
}
