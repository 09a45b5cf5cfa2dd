package index

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bits-and-blooms/bitset"

	"github.com/cairnrepo/cairn/index/extract"
	"github.com/cairnrepo/cairn/repo"
)

const (
	maxUsageTargets = 10
	// maxSuspicions bounds the pairs of a file and a needle that it may have.
	maxSuspicions = 1 << 20
)

// A UsageQuery asks for one page of the files that refer to some files and
// folders, on the same ref, and are not among them.
type UsageQuery struct {
	Snapshot *repo.Snapshot
	Ref      string
	Paths    []string
	Page
}

// Usages are in the order of their paths.
type Usages struct {
	Total  int     `json:"total"`
	Usages []Usage `json:"usages"`
	// Behind says that there may be more.
	Behind bool `json:"behind,omitempty"`
}

// A Usage is a file that refers to others.
type Usage struct {
	Place
	Targets []Target `json:"targets"`
}

// A Target is a file or folder that is referred to.
type Target struct {
	Path string `json:"path"`
	By   string `json:"by"`   // path, name, type, rule or id
	Text string `json:"text"` // as the referring file has it
}

// Usages is as fresh, and as bounded in time, as Search.
func (x *Index) Usages(ctx context.Context, q UsageQuery) (Usages, error) {
	view, err := q.Snapshot.At(q.Ref)
	if err = cmp.Or(err, q.check()); err != nil {
		return Usages{}, err
	}
	chosen := map[string]bool{}
	for _, asked := range q.Paths {
		_, stored, err := view.Stat(asked)
		if err != nil {
			return Usages{}, err
		}
		chosen[stored] = true
	}
	result := Usages{Usages: []Usage{}, Behind: true}
	err = x.consult(ctx, func(ix *indexer, waiting context.Context) error {
		sources, behind := ix.freshen(waiting, []repo.Name{q.Snapshot.Repo().Name()}, []string{q.Ref})
		if len(sources) == 0 {
			return context.Cause(ix.store.failed)
		}
		matching, cancel := ix.timeToMatch(ctx)
		defer cancel()
		h := &hunt{indexer: ix, source: sources[0], chosen: chosen, needles: map[needleKey]*needle{}}
		found, err := h.run(matching)
		if err == nil {
			page := found[min(q.Offset, len(found)):]
			result = Usages{len(found), page[:min(q.Limit, len(page))], behind || h.incomplete.Load() || matching.Err() != nil}
		}
		return cmp.Or(err, context.Cause(ix.store.failed))
	})
	if err != nil {
		return Usages{}, err
	}
	return result, nil
}

// A hunt looks for the usages of what is chosen.
type hunt struct {
	*indexer
	source     *source
	chosen     map[string]bool
	needlesMu  sync.Mutex
	needles    map[needleKey]*needle
	incomplete atomic.Bool
}

func (h *hunt) run(ctx context.Context) ([]Usage, error) {
	var targets, others []placed
	h.source.tree.files.Scan(func(filePath string, f file) bool {
		if h.isChosen(filePath) {
			targets = append(targets, placed{filePath, f.content})
		} else if f.content != nil {
			others = append(others, placed{filePath, f.content})
		}
		return true
	})
	if len(others) == 0 {
		return []Usage{}, nil
	}
	h.gatherNeedles(ctx, targets)
	var suspicions map[uint32][]*needle
	if err := h.look(ctx, func(l *lookup) { suspicions = h.suspect(l, others) }); err != nil {
		return nil, err
	}
	others = slices.DeleteFunc(others, func(p placed) bool { return suspicions[p.serial] == nil })
	usages := make([]Usage, len(others))
	inParallel(ctx, len(others), workers(), func(i int) {
		h.read(ctx, others[i], func(text extract.Text) { usages[i] = h.usage(ctx, others[i], text, suspicions[others[i].serial]) })
	})
	return slices.DeleteFunc(usages, func(u Usage) bool { return u.Targets == nil }), nil
}

func (h *hunt) isChosen(filePath string) bool {
	for filePath != "" && !h.chosen[filePath] {
		filePath = parentOf(filePath)
	}
	return h.chosen[filePath]
}

func (h *hunt) read(ctx context.Context, p placed, use func(extract.Text)) {
	if p.content != nil && p.indexed.Load() && h.withText(ctx, h.source.scope, p, use) != nil {
		h.incomplete.Store(true)
	}
}

func (h *hunt) gatherNeedles(ctx context.Context, targets []placed) {
	for chosen := range h.chosen {
		if _, isFile := h.source.tree.files.Get(chosen); !isFile && chosen != "" {
			h.addNeedle(folderName, path.Base(chosen), chosen)
		}
	}
	// The targets may not take all the time, or nothing would be found.
	reading, cancel := context.WithTimeout(ctx, h.timing.checking/2)
	defer cancel()
	inParallel(ctx, len(targets), workers(), func(i int) {
		p := targets[i]
		name := path.Base(p.path)
		h.addNeedle(fileName, name, p.path)
		h.addNeedle(fileName, url.PathEscape(extract.Compose(name)), p.path)
		if stem := strings.TrimSuffix(name, path.Ext(name)); stem != name {
			h.addNeedle(fileStem, stem, p.path)
		}
		if syntaxesFor(p.path) != nil {
			h.read(reading, p, func(text extract.Text) {
				for d := range declarations(p.path, text.Body) {
					h.addNeedle(d.by, d.name, p.path)
				}
			})
		}
	})
}

func (h *hunt) addNeedle(kind, text, target string) {
	key := needleKey{extract.Compose(text), kind}
	c := newClause(key.text, false)
	h.needlesMu.Lock()
	defer h.needlesMu.Unlock()
	if h.needles[key] == nil && len(c.words) > 0 {
		h.needles[key] = &needle{clause: c, needleKey: key}
	}
	if n := h.needles[key]; n != nil && !slices.Contains(n.targets, target) {
		n.targets = append(n.targets, target)
	}
}

// suspect returns, by serial, the needles that each of some files may have.
func (h *hunt) suspect(l *lookup, files []placed) map[uint32][]*needle {
	needles := slices.Collect(maps.Values(h.needles))
	suspicions, count := map[uint32][]*needle{}, 0
	among := bitset.New(l.size)
	for _, p := range files {
		if summary := l.summaryOf(h.source, file{content: p.content, serial: p.serial}); summary == nil {
			among.Set(uint(p.serial))
		} else if possible := slices.DeleteFunc(slices.Clone(needles), func(n *needle) bool { return !summary.mayHave(n.clause) }); len(possible) > 0 {
			suspicions[p.serial] = possible
		}
	}
	for _, n := range needles {
		if count > maxSuspicions || !l.live() {
			h.incomplete.Store(true)
			break
		}
		for serial := range l.evidence(n.clause).may.Intersection(among).EachSet() {
			suspicions[uint32(serial)] = append(suspicions[uint32(serial)], n)
			count++
		}
	}
	return suspicions
}

// usage has no targets if the text refers to none.
func (h *hunt) usage(ctx context.Context, p placed, text extract.Text, needles []*needle) Usage {
	var mentions []mention
	own := sync.OnceValue(func() map[declaration]bool { return declarations(p.path, text.Body) })
	for _, n := range needles {
		// A file that declares the same name means its own.
		if found := n.mentions(ctx, h.source.tree, p.path, text.Body); len(found) > 0 && (!n.declared() || !own()[declaration{n.kind, n.text}]) {
			mentions = append(mentions, found...)
		}
	}
	slices.SortFunc(mentions, func(a, b mention) int {
		return cmp.Or(slices.Index(surestFirst, a.By)-slices.Index(surestFirst, b.By), a.start-b.start, b.end-a.end, strings.Compare(a.Path, b.Path))
	})
	u := Usage{Place: h.source.place(p)}
	var parts, marks []span
	for _, m := range mentions {
		if len(u.Targets) < maxUsageTargets && !slices.ContainsFunc(u.Targets, func(t Target) bool { return t.Path == m.Path }) {
			u.Targets = append(u.Targets, m.Target)
		}
		if len(parts) < maxLines && !slices.ContainsFunc(parts, m.within) {
			parts = append(parts, surround(text.Body, m.span))
		}
		marks = append(marks, m.span)
	}
	u.Lines = lines(text, p.format, parts, func(part span) []span {
		return slices.DeleteFunc(slices.Clone(marks), func(m span) bool { return !m.within(part) })
	})
	return u
}
