package repo

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/refs"
)

// A former tip is kept in packed-refs as refs/former/TIME-RANDOM-USER/heads/BRANCH. Being a
// ref, it outlives git gc. It is in no snapshot, so no clone gets it.
const (
	formerRefs = "refs/former/"
	formerTime = "20060102T150405.000Z"
)

// FormerTip is where a branch or tag was before it was rewritten or deleted.
type FormerTip struct {
	Ref    string    `json:"ref"` // in full
	Commit string    `json:"commit"`
	User   string    `json:"user"`
	Time   time.Time `json:"time"`
}

// keepFormer makes the update of a ref keep a tip first.
func (t *turn) keepFormer(u *refs.Update, id ObjectID, user string) {
	if u.Keep == nil {
		u.Keep = map[string]ObjectID{}
	}
	u.Keep[formerRefs+t.now.UTC().Format(formerTime)+"-"+disk.UniqueName()[:6]+"-"+user+strings.TrimPrefix(u.Name, "refs")] = id
}

// FormerTips lists them, newest first.
func (r *Repo) FormerTips() ([]FormerTip, error) {
	kept, err := r.refs.PackedUnder(formerRefs)
	tips := []FormerTip{}
	for name, id := range kept {
		label, ref, _ := strings.Cut(name[len(formerRefs):], "/")
		if parts := strings.SplitN(label, "-", 3); len(parts) == 3 {
			at, _ := time.Parse(formerTime, parts[0]) // one that an operator made by hand has no time
			tips = append(tips, FormerTip{"refs/" + ref, id.String(), parts[2], at})
		}
	}
	slices.SortFunc(tips, func(a, b FormerTip) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(a.Ref, b.Ref)) })
	// A turn that had to be taken again keeps the same tip twice.
	return slices.CompactFunc(tips, func(a, b FormerTip) bool { return a.Ref == b.Ref && a.Commit == b.Commit }), err
}
