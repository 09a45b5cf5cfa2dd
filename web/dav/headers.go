// Package dav reads and writes the syntax of WebDAV (RFC 4918): its headers and
// its XML. It knows nothing of repositories.
package dav

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Depth is how far a request reaches into a folder.
type Depth string

// The depths.
const (
	Itself   Depth = "0"
	Entries  Depth = "1"
	Infinity Depth = "infinity"
)

// ParseDepth reads a Depth header, which must be among those that the method takes. Without one it is Infinity.
func ParseDepth(header string, allowed ...Depth) (Depth, bool) {
	depth := Depth(strings.ToLower(strings.TrimSpace(header)))
	if depth == "" {
		depth = Infinity
	}
	return depth, slices.Contains(allowed, depth)
}

// ParseTimeout returns the first time in a Timeout header, kept from a second to most, or usual if it has none.
func ParseTimeout(header string, usual, most time.Duration) time.Duration {
	for wish := range strings.SplitSeq(strings.ToLower(header), ",") {
		digits, timed := strings.CutPrefix(strings.TrimSpace(wish), "second-")
		seconds, err := strconv.ParseUint(digits, 10, 32)
		if digits == "infinite" || timed && errors.Is(err, strconv.ErrRange) {
			return most
		}
		if timed && err == nil {
			return min(max(time.Duration(seconds), 1)*time.Second, most)
		}
	}
	return usual
}

// Condition is one test of a resource: that a lock bears on it, or that it has an entity tag.
type Condition struct {
	Not         bool
	Token, ETag string // one of them
}

// List is conditions that must all hold.
type List struct {
	Resource   string // a URL; empty for the request's own
	Conditions []Condition
}

// If is an If header. It holds if one of its lists does.
type If []List

const maxConditions = 10_000

var (
	ifPart = regexp.MustCompile(`^\s*(<[^<>\s]+>|\[\s*(?:W/)?"[^"]*"\s*\]|\[[^"\]]+\]|[()]|(?i:not))\s*`)
	errIf  = errors.New(`it takes lists such as (<token>), (Not ["etag"]) or <url> (<token>), with up to 10,000 conditions`)
)

// ParseIf reads an If header, which may be empty.
func ParseIf(header string) (lists If, err error) {
	var resource string
	var open, not, awaited bool // in a list; after Not; after a resource that has no list yet
	for conditions := 0; header != ""; {
		match := ifPart.FindStringSubmatch(header)
		if match == nil {
			return nil, errIf
		}
		part := match[1]
		header = header[len(match[0]):]
		switch inside := strings.TrimSpace(part[min(1, len(part)-1) : len(part)-1]); {
		case !open && part == "(":
			lists, open, awaited = append(lists, List{Resource: resource}), true, false
		case !open && part[0] == '<' && !awaited:
			resource, awaited = inside, true
		case open && part == ")" && !not && len(lists[len(lists)-1].Conditions) > 0:
			open = false
		case open && strings.EqualFold(part, "not") && !not:
			not = true
		case open && (part[0] == '<' || part[0] == '[') && conditions < maxConditions:
			c, list := Condition{Not: not, Token: inside}, &lists[len(lists)-1]
			if part[0] == '[' {
				c.Token, c.ETag = "", inside
			}
			list.Conditions, not = append(list.Conditions, c), false
			conditions++
		default:
			return nil, errIf
		}
	}
	if open || awaited {
		return nil, errIf
	}
	return lists, nil
}

// Tokens lists the lock tokens that the header presents: all that it names, whatever the outcome of their lists.
func (h If) Tokens() (tokens []string) {
	for _, list := range h {
		for _, c := range list.Conditions {
			if c.Token != "" {
				tokens = append(tokens, c.Token)
			}
		}
	}
	return tokens
}

// Holds reports whether all the conditions are true, given a test that leaves out their Not.
func (l List) Holds(test func(Condition) bool) bool {
	return !slices.ContainsFunc(l.Conditions, func(c Condition) bool { return test(c) == c.Not })
}
