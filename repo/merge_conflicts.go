package repo

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cairnrepo/cairn/repo/object"
)

// Conflict is a path about which a merge cannot decide.
type Conflict struct {
	Path   string        `json:"path"`
	Reason string        `json:"reason"`
	Source *ConflictFile `json:"source,omitempty"` // nil if that side has no file
	Target *ConflictFile `json:"target,omitempty"`
	Hunks  []Hunk        `json:"hunks,omitempty"`

	files [2]version
	texts *[3]ObjectID // the base, the target and the source, if the conflict is within the content alone
}

// ConflictFile is what one side of a conflict has.
type ConflictFile struct {
	Path string `json:"path"`
	ID   string `json:"id"`
	Size int64  `json:"size"`
}

// Resolution settles a Conflict: for one side as a whole, or hunk by hunk.
type Resolution struct {
	Path  string   `json:"path"`
	Side  Side     `json:"side,omitempty"`
	Hunks []Choice `json:"hunks,omitzero"`
}

// ConflictError names the paths that stopped a merge.
type ConflictError struct {
	Paths  []string
	advice string
}

func (e *ConflictError) Unwrap() error {
	if len(e.Paths) == 0 {
		return Errorf(ErrConflict, "%s", e.advice)
	}
	more := ""
	if len(e.Paths) > 1 {
		more = fmt.Sprintf(" and %d more", len(e.Paths)-1)
	}
	return Errorf(ErrConflict, "The changes conflict in %.200q%s. %s", e.Paths[0], more, e.advice)
}

func (e *ConflictError) Error() string { return e.Unwrap().Error() }

// decide returns the side that the resolution of a conflict takes. Without one, it notes the conflict.
func (t *treeMerge) decide(c Conflict, at string) (side int, resolved bool) {
	c.Path = object.Show(at)
	if side = slices.Index(sideNames[:], t.resolutions[c.Path].Side); side >= 0 && !t.ofBases {
		return side, true
	}
	if earlier := t.conflicts[c.Path]; earlier != nil {
		earlier.texts = nil
	} else {
		t.conflicts[c.Path] = &c
	}
	return 0, false
}

// choose returns one of two files for a path. While the conflict stands that is one which exists, so that all it may clash with shows at once.
func (t *treeMerge) choose(c Conflict, at string) version {
	side, resolved := t.decide(c, at)
	chosen := c.files[side]
	if !resolved && t.ofBases {
		chosen = version{mode: object.FileMode, id: t.keep([]byte("\x00unresolved " + at)).id}
	} else if !resolved && !chosen.exists() {
		chosen = c.files[1]
	}
	chosen.path = at
	return chosen
}

func (t *treeMerge) conflictPaths() []string {
	return append([]string{}, slices.Sorted(maps.Keys(t.conflicts))...)
}

func (t *treeMerge) refuseConflicts(advice string) error {
	if len(t.conflicts) == 0 {
		return nil
	}
	return &ConflictError{t.conflictPaths(), advice}
}
