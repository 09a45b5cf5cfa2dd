package index

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo"
)

// A filter is a condition on anything but a file's words.
type filter struct {
	key, value string
	met        func(s *source, path string, f file) bool
}

// newFilter returns nil if key and value make no filter, and so are text to look for.
func newFilter(key, value string) *filter {
	f, folded := &filter{key: key, value: value}, fold(value)
	switch key {
	case "repo":
		f.met = func(s *source, _ string, _ file) bool { return f.names(s.name) }
	case "path":
		f.met = pathTest(folded)
	case "type":
		f.met = typeTest(strings.TrimLeft(value, "*."))
	case "tag":
		f.met = func(s *source, path string, _ file) bool { return s.tags().has(path, value) }
	case "locked":
		f.met = func(s *source, path string, _ file) bool {
			switch folded {
			case "true", "yes":
				return len(s.locks().of(path)) > 0
			case "false", "no":
				return len(s.locks().of(path)) == 0
			}
			return s.locks().has(path, value)
		}
	case "author":
		f.met = changeTest(func(c *lastChange) bool {
			return c.name == folded || c.email == folded || slices.Contains(strings.Fields(c.name), folded)
		})
	case "after", "before", "date":
		f.met = dateTest(key, value)
	}
	if f.met == nil || value == "" {
		return nil
	}
	return f
}

// names reports whether a repo: filter is met.
func (f *filter) names(name repo.Name) bool {
	tenant, rest, qualified := strings.Cut(f.value, "/")
	if qualified {
		return strings.EqualFold(tenant, name.Tenant) && strings.EqualFold(rest, name.Repo)
	}
	return strings.EqualFold(f.value, name.Repo)
}

// typeOf returns a file's extension, without its dot.
func typeOf(filePath string) string { return strings.TrimPrefix(path.Ext(filePath), ".") }

// typeTest also knows extensions of several parts, such as tar.gz.
func typeTest(extension string) func(*source, string, file) bool {
	extension = "." + extension
	return func(_ *source, path string, _ file) bool {
		return strings.EqualFold(path[max(len(path)-len(extension), 0):], extension)
	}
}

// pathTest looks for text anywhere in a path that starts with a slash. A star
// stands for anything, and makes the text reach to the path's end.
func pathTest(folded string) func(*source, string, file) bool {
	pieces := strings.Split(folded, "*")
	needed := lettersOf(strings.TrimPrefix(strings.Join(pieces, " "), "/"))
	for i, piece := range pieces {
		pieces[i] = regexp.QuoteMeta(piece)
	}
	syntax := strings.Join(pieces, ".*")
	if strings.HasPrefix(folded, "/") {
		syntax = "^" + syntax
	}
	if len(pieces) > 1 {
		syntax += "$"
	}
	expression := regexp.MustCompile("(?s)" + syntax)
	return func(_ *source, path string, f file) bool {
		return f.letters.has(needed) && expression.MatchString("/"+foldText(path))
	}
}

func changeTest(test func(*lastChange) bool) func(*source, string, file) bool {
	return func(s *source, path string, _ file) bool {
		c := s.lastChange(path)
		return c != nil && test(c)
	}
}

// dateTest compares with a year, month, day or second, in UTC unless it has a
// zone. What is after one includes it.
func dateTest(key, value string) func(*source, string, file) bool {
	for layout, length := range map[string][3]int{"2006": {1, 0, 0}, "2006-01": {0, 1, 0}, time.DateOnly: {0, 0, 1}, time.RFC3339: {}} {
		if start, err := time.Parse(layout, value); err == nil {
			end := start.AddDate(length[0], length[1], length[2])
			return changeTest(func(c *lastChange) bool {
				if key == "date" {
					return c.Time.Equal(start) || c.Time.After(start) && c.Time.Before(end)
				}
				return c.Time.Before(start) == (key == "before")
			})
		}
	}
	return nil
}
