package repo

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/hashicorp/golang-lru/v2/expirable"
	"golang.org/x/text/unicode/norm"

	"github.com/cairnrepo/cairn/repo/object"
)

const (
	maxFindQuery = 256
	maxFindBytes = 128 << 20 // of one list: over a million files of a usual depth
	findableSize = 32        // beside its texts
)

type findable struct{ path, plain string }

// findables keeps the lists of files that people are typing in, by their top folder's id.
var findables = expirable.NewLRU[ObjectID, []findable](8, nil, time.Minute)

// plain drops case and accents.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
}

func hasInOrder(text, letters string) bool {
	for _, letter := range letters {
		var found bool
		if _, text, found = strings.Cut(text, string(letter)); !found {
			return false
		}
	}
	return true
}

// distance says how loosely a path has a word: 0 for its very name, and -1 for not at all.
func distance(path, word string) int {
	if !hasInOrder(path, word) {
		return -1
	}
	name := path[strings.LastIndexByte(path, '/')+1:]
	return slices.Index([]bool{
		name == word, strings.HasPrefix(name, word), strings.Contains(name, word), strings.Contains(path, word), hasInOrder(name, word), true,
	}, true)
}

func (v View) findable() ([]findable, error) {
	root, err := rootOf(v.repo.objects, v.Commit)
	files, known := findables.Get(root.ID)
	if err != nil || known {
		return files, err
	}
	size := 0
	err = walk(v.repo.objects, "", root, func(at string, e object.Entry) error {
		f := findable{at, plain(at)}
		if size += findableSize + len(at); f.plain != at {
			size += len(f.plain)
		}
		if size > maxFindBytes {
			return Errorf(ErrTooLarge, "The branch has too many files to list their paths. Use search instead.")
		}
		if !e.IsDir() {
			files = append(files, f)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	findables.Add(root.ID, files)
	for findables.Len() > maxFindBytes/size { // each save makes another list of about this size
		findables.RemoveOldest()
	}
	return files, nil
}

// Find returns the best of the files whose paths have the letters of each word in order, and how many do.
func (v View) Find(query string, limit int) (paths []string, total int, err error) {
	if len(query) > maxFindQuery {
		return nil, 0, Errorf(ErrInvalid, "Type up to %d bytes of a file's path.", maxFindQuery)
	}
	files, err := v.findable()
	if err != nil {
		return nil, 0, err
	}
	type match struct {
		path     string
		distance int
	}
	closer := func(a, b match) int {
		return cmp.Or(a.distance-b.distance, len(a.path)-len(b.path), strings.Compare(a.path, b.path))
	}
	words, best := strings.Fields(plain(query)), []match{}
next:
	for _, f := range files {
		m := match{path: f.path}
		for _, word := range words {
			d := distance(f.plain, word)
			if m.distance += d; d < 0 {
				continue next
			}
		}
		total++
		if at, _ := slices.BinarySearchFunc(best, m, closer); at < limit {
			best = slices.Insert(best[:min(len(best), limit-1)], at, m)
		}
	}
	paths = make([]string, len(best))
	for i, m := range best {
		paths[i] = m.path
	}
	return paths, total, nil
}
