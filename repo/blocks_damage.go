package repo

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/lfs"
	"github.com/cairnrepo/cairn/repo/refs"
)

// One lost pack can take thousands of files with it. This many are named for each repository.
const maxDamageNamed = 100

// Damage is what a scrub found in one repository.
type Damage struct {
	Tenant  string    `json:"tenant"`
	Repo    string    `json:"repo"`
	InTrash bool      `json:"in_trash"`
	Found   time.Time `json:"found"`
	// Objects counts the damaged large files, of which Files names the first.
	Objects int           `json:"objects"`
	Files   []DamagedFile `json:"files"`
}

// DamagedFile is a place that has a damaged large file. One that was never committed has only its id.
type DamagedFile struct {
	OID     string `json:"oid"`
	Problem string `json:"problem"`
	Path    string `json:"path,omitempty"`
	// Ref is a branch or tag that has it now. Without one, it is an old version, which Commit has.
	Ref    string `json:"ref,omitempty"`
	Commit string `json:"commit,omitempty"`
}

func (tx *Tx) dropDamage(outdated func(Damage) bool) {
	for _, home := range slices.Collect(tx.Keys(damageKey)) {
		var found Damage
		if _, err := tx.Get(damageKey+home, &found); err != nil || outdated(found) {
			tx.Delete(damageKey + home)
		}
	}
}

// nameDamage finds the files that are damaged objects. What cannot be read of the repository leaves some without a path.
func (d *Directory) nameDamage(ctx context.Context, r resident, problems map[lfs.OID]string) Damage {
	damage := Damage{
		Tenant: r.tenant, Repo: strings.TrimSuffix(filepath.Base(r.home), ".git"), InTrash: inTrash(r.home),
		Found: d.Now(), Objects: len(problems),
	}
	unnamed := maps.Clone(problems)
	if s, err := d.snapshotAt(ctx, r.home); err == nil {
		if damage.InTrash {
			damage.Repo = s.asTrashed().Name
		}
		damage.Files = s.placesOf(ctx, problems, unnamed)
	}
	for _, oid := range slices.SortedFunc(maps.Keys(unnamed), func(a, b lfs.OID) int { return slices.Compare(a[:], b[:]) }) {
		damage.Files = append(damage.Files, DamagedFile{OID: oid.String(), Problem: problems[oid]})
	}
	damage.Files = damage.Files[:min(len(damage.Files), maxDamageNamed)]
	return damage
}

// placesOf finds objects at the tips and then, for those that are still unnamed, in history.
func (s *Snapshot) placesOf(ctx context.Context, problems, unnamed map[lfs.OID]string) (files []DamagedFile) {
	type place struct {
		oid  lfs.OID
		path string
	}
	seen := map[place]bool{}
	look := func(among map[lfs.OID]string, ref string, commit, since ObjectID) {
		_ = View{repo: s.repo, Commit: commit}.eachPointer(ctx, since, func(path string, p lfs.Pointer) {
			if problem, wanted := among[p.OID]; wanted && !seen[place{p.OID, path}] {
				seen[place{p.OID, path}] = true
				delete(unnamed, p.OID)
				files = append(files, DamagedFile{p.OID.String(), problem, path, ref, commit.String()})
			}
		})
	}
	var queue []ObjectID
	var before ObjectID
	for _, name := range append([]string{refs.Heads + s.DefaultBranch()}, s.state.Refs.Keys()...) {
		ref, _ := s.state.Refs.Get(name)
		if commit, err := s.repo.objects.Peel(ObjectID(ref.ID)); err == nil {
			look(problems, strings.TrimPrefix(strings.TrimPrefix(name, refs.Heads), refs.Tags), commit.ID, before)
			queue, before = append(queue, commit.ID), commit.ID
		}
	}
	former, _ := s.repo.FormerTips()
	for _, tip := range former {
		if id, ok := ParseObjectID(tip.Commit); ok {
			queue = append(queue, id)
		}
	}
	for visited := map[ObjectID]bool{}; len(queue) > 0 && len(unnamed) > 0 && len(files) < maxDamageNamed && ctx.Err() == nil; queue = queue[1:] {
		if commit, err := s.repo.objects.Commit(queue[0]); err == nil && !visited[commit.ID] {
			visited[commit.ID] = true
			look(unnamed, "", commit.ID, cmp.Or(commit.Parents[:min(1, len(commit.Parents))]...))
			queue = append(queue, commit.Parents...)
		}
	}
	return files
}
