package cli

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/cairnrepo/cairn/web/client"
)

// sideBySide is how many requests or files are worked on at once.
const sideBySide = 8

// each runs a job for every item, and stops at the first that fails.
func each[T any](ctx context.Context, items []T, job func(context.Context, T) error) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(sideBySide)
	for _, item := range items {
		group.Go(func() error {
			if err := inner.Err(); err != nil {
				return err
			}
			return job(inner, item)
		})
	}
	return group.Wait()
}

// A node is an entry somewhere under a folder.
type node struct {
	client.Entry
	// Path starts at that folder.
	Path string `json:"path"`
}

// usable reports whether a name is one plain step in a local path, and not git's own folder in any spelling.
func usable(name string) bool {
	opened := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) { // macOS ignores some of these
			return -1
		}
		return r
	}, name)
	return filepath.IsLocal(name) && name != "." && !strings.ContainsAny(name, "/\x00") && !strings.EqualFold(opened, ".git")
}

// walk lists a folder and those under it that enter allows, by path. It enters none whose name is not usable.
func (a *app) walk(folder place, enter func(path string) bool) ([]node, error) {
	var all []node
	var mu sync.Mutex
	for level := []string{""}; len(level) > 0; {
		var next []string
		err := each(a.ctx, level, func(ctx context.Context, dir string) error {
			entries, err := folder.List(ctx, path.Join(folder.path, dir))
			mu.Lock()
			defer mu.Unlock()
			for _, e := range entries {
				n := node{e, strings.TrimPrefix(dir+"/", "/") + e.Name}
				if all = append(all, n); e.Type == client.Dir && usable(e.Name) && enter(n.Path) {
					next = append(next, n.Path)
				}
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		level = next
	}
	slices.SortFunc(all, func(a, b node) int { return strings.Compare(a.Path, b.Path) })
	return all, nil
}

// pin looks at a place, and returns it at the commit where it was seen, so that later saves do not show.
func (a *app) pin(p place) (place, client.Found, error) {
	found, err := p.Stat(a.ctx, p.path)
	if found.Commit != "" {
		p.Ref = found.Commit
	}
	return p, found, err
}
