package lfs

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding/charmap"
)

const wildcards = `*?[\`

// glob is a pattern of a .gitattributes file. Go's glob libraries differ from
// git over **, classes such as [[:space:]] and bytes, so it becomes a regexp.
type glob struct {
	whole      bool // it is matched against the path from its folder, not against the name
	head, tail string
	compiled   func() *regexp.Regexp // nil if it is malformed, and matches nothing
}

func newGlob(pattern string) glob {
	g := glob{whole: strings.Contains(pattern, "/")}
	pattern = strings.TrimPrefix(pattern, "/")
	g.head = pattern[:strings.IndexAny(pattern+"*", wildcards)]
	g.tail = pattern[strings.LastIndexAny(pattern, wildcards+"]/")+1:]
	g.compiled = sync.OnceValue(func() *regexp.Regexp {
		// Git takes the plain start off first, so a ** that follows it counts as the pattern's start.
		source, ok := translate(pattern[len(g.head):])
		if compiled, err := regexp.Compile(`(?s)^` + source + `$`); ok && err == nil {
			return compiled
		}
		return nil
	})
	return g
}

// mayMatch rules out most names by their end, quickly enough to ask for each entry of a listing.
func (g *glob) mayMatch(name string) bool {
	return g.tail == "" || name[len(name)-1] == g.tail[len(g.tail)-1] && strings.HasSuffix(name, g.tail)
}

func (g *glob) match(path []string) bool {
	text := path[len(path)-1]
	if g.whole {
		text = strings.Join(path, "/")
	}
	rest, ok := strings.CutPrefix(text, g.head)
	if !ok || g.compiled() == nil {
		return false
	}
	rest, _ = charmap.ISO8859_1.NewDecoder().String(rest) // one character for each byte; it never fails
	return g.compiled().MatchString(rest)
}

func translate(pattern string) (source string, ok bool) {
	var out strings.Builder
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '?':
			out.WriteString(`[^/]`)
		case '*':
			rest := strings.TrimLeft(pattern[i:], "*")
			deep := len(pattern)-len(rest)-i > 1 && (i == 0 || pattern[i-1] == '/')
			switch i = len(pattern) - len(rest) - 1; {
			case deep && strings.HasPrefix(rest, "/"):
				out.WriteString(`(?:.*/)?`)
				i++
			case deep && (rest == "" || strings.HasPrefix(rest, `\/`)):
				out.WriteString(`.*`)
			default:
				out.WriteString(`[^/]*`)
			}
		case '[':
			class, length := translateClass(pattern[i:])
			if length == 0 {
				return "", false
			}
			out.WriteString(class)
			i += length - 1
		case '\\':
			if i++; i == len(pattern) {
				return "", false
			}
			fallthrough
		default:
			fmt.Fprintf(&out, `\x%02x`, pattern[i])
		}
	}
	return out.String(), true
}

var namedClass = regexp.MustCompile(`^\[:[^]]*:]`)

// translateClass reads the [...] that a pattern starts with. Its length is 0 if it is malformed.
func translateClass(pattern string) (class string, length int) {
	var members [256]bool
	rest := pattern[1:]
	negated := strings.HasPrefix(rest, "!") || strings.HasPrefix(rest, "^")
	if negated {
		rest = rest[1:]
	}
	take := func() (c int) {
		if rest = strings.TrimPrefix(rest, `\`); rest != "" {
			c, rest = int(rest[0]), rest[1:]
		}
		return c
	}
	for first := true; first || !strings.HasPrefix(rest, "]"); first = false {
		if rest == "" {
			return "", 0
		}
		if name := namedClass.FindString(rest); name != "" {
			named, err := regexp.Compile("[" + name + "]")
			if err != nil {
				return "", 0
			}
			for c := range 128 {
				members[c] = members[c] || named.MatchString(string(rune(c)))
			}
			rest = rest[len(name):]
			continue
		}
		c := take()
		if members[c] = true; len(rest) > 1 && rest[0] == '-' && rest[1] != ']' {
			rest = rest[1:]
			for last := take(); c <= last; c++ {
				members[c] = true
			}
		}
	}
	out := []byte(`[^/`)
	for c, member := range members {
		if member == negated {
			out = fmt.Appendf(out, `\x%02x`, c)
		}
	}
	return string(out) + "]", len(pattern) - len(rest) + 1
}
