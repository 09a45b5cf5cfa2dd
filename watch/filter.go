package watch

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo"
)

const (
	topicTokens = 5
	maxPatterns = 100
)

var plainToken = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,62}$`)

// Filter selects the topics that match any of its patterns, or all if it has none.
// As in NATS, * stands for one token, and a final > for one or more.
type Filter []string

// ParseFilter refuses patterns that no topic could match.
func ParseFilter(patterns ...string) (Filter, error) {
	if len(patterns) > maxPatterns {
		return nil, repo.Errorf(repo.ErrInvalid, "A filter can have up to %d patterns. Use wildcards.", maxPatterns)
	}
	for _, pattern := range patterns {
		tokens := strings.SplitN(pattern, ".", topicTokens+1)
		fits := len(tokens) == topicTokens
		if last := len(tokens) - 1; tokens[last] == ">" {
			tokens, fits = tokens[:last], last < topicTokens
		}
		if !fits || slices.ContainsFunc(tokens, func(token string) bool { return token != "*" && !plainToken.MatchString(token) }) {
			return nil, repo.Errorf(repo.ErrInvalid, "%.200q can match no topic. A topic has five tokens in lower case; * stands for one and a final > for the rest, as in cairn.content.*.v1.delete or cairn.content.>.", pattern)
		}
	}
	return Filter(patterns), nil
}

// Match reports whether the filter selects a topic.
func (f Filter) Match(topic string) bool {
	return len(f) == 0 || slices.ContainsFunc(f, func(pattern string) bool { return matches(pattern, topic) })
}

func matches(pattern, topic string) bool {
	for pattern != "" && topic != "" {
		var want, have string
		want, pattern, _ = strings.Cut(pattern, ".")
		have, topic, _ = strings.Cut(topic, ".")
		if want == ">" {
			return true
		}
		if want != "*" && want != have {
			return false
		}
	}
	return pattern == topic
}
