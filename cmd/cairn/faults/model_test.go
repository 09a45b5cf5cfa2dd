package faults

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

var errNotLinearizable = errors.New("the history is not linearizable")

// file is what one path would be on a single, faultless server.
type file struct{ content, holder string }

// apply returns the file after a call, and whether that server could have given the answer.
func (f file) apply(c call, a answer) (possible bool, next file) {
	barred, outdated := f.holder != "" && f.holder != c.user, c.kind == save && c.base != f.content
	switch {
	case c.kind == read:
		return a.got == f.content, f
	case c.kind == holder:
		return a.got == f.holder, f
	case barred || outdated:
		return a.outcome == unknown || barred && a.outcome == locked || outdated && a.outcome == stale, f
	case c.kind == save:
		f.content = c.value
	case c.kind == lock:
		f.holder = c.user
	case c.kind == unlock:
		f.holder = ""
	}
	// An unknown change that never happened is one that comes after all else.
	return a.outcome == succeeded || a.outcome == unknown, f
}

var model = porcupine.Model{
	Init: func() any { return file{} },
	Step: func(state, input, output any) (bool, any) { return state.(file).apply(input.(call), output.(answer)) },
}

func linearizable(h *history) error {
	byPath := map[string][]porcupine.Operation{}
	for _, e := range h.where(func(e entry) bool { return e.outcome != refused && (e.writes() || e.outcome == succeeded) }) {
		byPath[e.path] = append(byPath[e.path], porcupine.Operation{Input: e.call, Output: e.answer, Call: int64(e.began), Return: int64(e.ended)})
	}
	for path, operations := range byPath {
		switch result, info := porcupine.CheckOperationsVerbose(model, operations, 5*testcluster.Patience()); result {
		case porcupine.Illegal:
			return fmt.Errorf("%w for %s, near the end of:\n%s", errNotLinearizable, path, excerpt(operations, info))
		case porcupine.Unknown:
			return fmt.Errorf("the %d calls on %s took too long to check", len(operations), path)
		case porcupine.Ok:
		}
	}
	return nil
}

// excerpt lists the calls around the point at which no order fits any more.
func excerpt(operations []porcupine.Operation, info porcupine.LinearizationInfo) string {
	reached := 0
	for _, order := range info.PartialLinearizations()[0] {
		reached = max(reached, len(order))
	}
	var lines strings.Builder
	for _, o := range operations[max(0, reached-12):min(len(operations), reached+4)] {
		a := o.Output.(answer)
		fmt.Fprintf(&lines, "%v +%v %v: %s %q\n", time.Duration(o.Call), a.took, o.Input, a.outcome, a.got)
	}
	return lines.String()
}

func TestTheModelTellsRightFromWrong(t *testing.T) {
	create := entry{call: call{save, "ana", "f", "", "1"}, answer: answer{outcome: succeeded}}
	replace := func(user, value string, o outcome) entry {
		return entry{call: call{save, user, "f", "1", value}, answer: answer{outcome: o}}
	}
	reads := func(value string) entry {
		return entry{call: call{kind: read, path: "f"}, answer: answer{outcome: succeeded, got: value}}
	}
	locks := func(user string) entry {
		return entry{call: call{kind: lock, user: user, path: "f"}, answer: answer{outcome: succeeded}}
	}
	for name, test := range map[string]struct {
		inTurn []entry
		want   error
	}{
		"an unknown save lands late":  {[]entry{replace("ana", "2", unknown), reads("1"), reads("2")}, nil},
		"an unknown save never lands": {[]entry{replace("ana", "2", unknown), replace("bob", "3", succeeded), reads("3")}, nil},
		"an unknown save is undone":   {[]entry{replace("ana", "2", unknown), reads("2"), reads("1")}, errNotLinearizable},
		"a refused save lands":        {[]entry{replace("ana", "2", refused), reads("2")}, errNotLinearizable},
		"a stale read":                {[]entry{replace("ana", "2", succeeded), reads("1")}, errNotLinearizable},
		"a lost update":               {[]entry{replace("ana", "2", succeeded), replace("bob", "3", succeeded)}, errNotLinearizable},
		"a false conflict":            {[]entry{replace("ana", "2", stale)}, errNotLinearizable},
		"a save through a lock":       {[]entry{locks("bob"), replace("ana", "2", succeeded)}, errNotLinearizable},
		"two holders":                 {[]entry{locks("bob"), locks("ana")}, errNotLinearizable},
	} {
		h := &history{}
		for _, e := range append([]entry{create}, test.inTurn...) {
			h.record(nil, e.call, func() answer { return e.answer })
			time.Sleep(time.Microsecond) // calls that share an instant count as concurrent
		}
		require.ErrorIs(t, linearizable(h), test.want, name)
	}
}
