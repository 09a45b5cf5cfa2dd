package tenant

import (
	"context"
	"encoding/json"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant/directory"
	"github.com/cairnrepo/cairn/tenant/style"
)

// styleEntry is a style in the directory. Its proof keeps others on NATS from dressing a tenant's pages.
type styleEntry struct {
	styleRecord
	Proof string `json:"proof"`
}

// proven is what an entry's proof is of: all that reaches a page.
func (s *styleRecord) proven(clusterID string) []string {
	parts := []string{clusterID, s.ID, s.Name, string(s.Light.Body), string(s.darkSlot().Body)}
	for _, image := range s.Images {
		parts = append(parts, image.Name+" "+string(image.File))
	}
	for _, file := range s.kept() {
		parts = append(parts, string(file))
	}
	return parts
}

func (a *Accounts) genuine(e *styleEntry, of directory.Cell) bool {
	return e.sound() && a.Cells().Proves(e.Proof, styleKind, e.proven(of.ID)...)
}

// styleKinds has files before the styles that name them.
func (a *Accounts) styleKinds() []directory.Kind {
	version := func(of func(*records) repo.ObjectID) func(context.Context) (string, error) {
		return func(ctx context.Context) (string, error) {
			current, _, err := a.records(ctx)
			if err != nil {
				return "", err
			}
			return of(current).String(), nil
		}
	}
	ofStyles := version(func(r *records) repo.ObjectID { return r.styles.changed })
	entries := func(fill func(*records, map[string][]byte)) func(context.Context) (map[string][]byte, error) {
		return func(context.Context) (map[string][]byte, error) {
			all := map[string][]byte{}
			fill(a.latest.Load(), all)
			return all, nil
		}
	}
	return []directory.Kind{
		{Name: styleFileKind, Version: ofStyles, Entries: entries((*records).listStyleFiles), Load: func(ctx context.Context, name string) ([]byte, error) {
			return a.ownStyleFile(ctx, style.File(name))
		}},
		{Name: styleKind, Version: ofStyles, Entries: entries(a.listStyles)},
		{Name: wornKind, Version: version(func(r *records) repo.ObjectID { return r.commit }), Entries: entries((*records).listWorn)},
	}
}

func (r *records) listStyleFiles(into map[string][]byte) {
	for file := range r.styles.files {
		into[string(file)] = nil
	}
}

func (a *Accounts) listStyles(r *records, into map[string][]byte) {
	d := a.Cells()
	for id, s := range r.styles.byID {
		into[id], _ = json.Marshal(styleEntry{*s, d.Proof(styleKind, s.proven(d.ID())...)}) // it has been JSON before
	}
}

func (r *records) listWorn(into map[string][]byte) {
	for _, t := range r.tenants {
		for _, id := range t.Look.chosen() {
			if t.here() && r.styles.byID[id] == nil {
				into[id] = []byte("{}")
			}
		}
	}
}

func (a *Accounts) ownStyleFile(ctx context.Context, file style.File) ([]byte, error) {
	current, control, err := a.records(ctx)
	if err != nil {
		return nil, err
	}
	return current.styles.read(control, file)
}
