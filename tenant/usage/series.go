package usage

import (
	"cmp"
	"slices"
	"time"

	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/tenant/admission"
)

const day = 24 * time.Hour

// MaxDays is how far back usage is kept.
const MaxDays = 400

// Point is what a tenant used in the hour or day that begins at Time, and what it retained at the end.
type Point struct {
	Time          time.Time `json:"time"`
	Requests      int64     `json:"requests"`
	Refusals      int64     `json:"refusals"`
	BytesIn       int64     `json:"bytes_in"`
	BytesOut      int64     `json:"bytes_out"`
	RetainedBytes int64     `json:"retained_bytes"`
}

// entry is a Point in the ledger. Retained is nil if it was not measured in that step.
type entry struct {
	Requests int64  `json:"requests,omitempty"`
	Refusals int64  `json:"refusals,omitempty"`
	BytesIn  int64  `json:"in,omitempty"`
	BytesOut int64  `json:"out,omitempty"`
	Retained *int64 `json:"retained,omitempty"`
}

func entryOf(u admission.Usage) entry {
	return entry{Requests: u.Requests, Refusals: u.Refusals, BytesIn: u.BytesIn, BytesOut: u.BytesOut}
}

// plus adds a later entry.
func (e entry) plus(later entry) entry {
	return entry{e.Requests + later.Requests, e.Refusals + later.Refusals, e.BytesIn + later.BytesIn, e.BytesOut + later.BytesOut, cmp.Or(later.Retained, e.Retained)}
}

// A series has an entry for each step, by UTC, in which the tenant did anything.
type series struct {
	prefix     string
	step, life time.Duration
}

var (
	hourly = series{"usage/hour/", time.Hour, 7 * day}
	daily  = series{"usage/day/", day, MaxDays * day}
)

// stamp sorts as time does.
func (s series) stamp(at time.Time) string { return at.UTC().Truncate(s.step).Format("2006-01-02T15") }

func (s series) get(es repo.Entries, stamp string) (e entry) {
	_, _ = es.Get(s.prefix+stamp, &e) // only add writes them
	return e
}

// add counts an entry in the present step. It drops those that are too old
// but the last measure of what was retained, which may still hold.
func (s series) add(tx *repo.Tx, e entry) {
	stamp := s.stamp(tx.Now)
	tx.Set(s.prefix+stamp, s.get(tx.Entries, stamp).plus(e))
	old := s.before(tx.Entries, tx.Now.Add(-s.life))
	kept, _ := s.lastMeasured(tx.Entries, old)
	for _, stamp := range old {
		if stamp != kept {
			tx.Delete(s.prefix + stamp)
		}
	}
}

// lastMeasured returns the last of some stamps whose entry says how much was retained, and that.
func (s series) lastMeasured(es repo.Entries, stamps []string) (stamp string, retained int64) {
	for _, stamp := range slices.Backward(stamps) {
		if e := s.get(es, stamp); e.Retained != nil {
			return stamp, *e.Retained
		}
	}
	return "", 0
}

// before returns, oldest first, the stamps of the steps before the one that holds a time.
func (s series) before(es repo.Entries, at time.Time) (stamps []string) {
	end := s.stamp(at)
	for stamp := range es.Keys(s.prefix) {
		if stamp >= end {
			break
		}
		stamps = append(stamps, stamp)
	}
	return stamps
}

// points returns one for each step of a span that ends now, the last with what is not yet stored.
func (s series) points(es repo.Entries, now time.Time, span time.Duration, unstored entry) []Point {
	points := make([]Point, span/s.step)
	first := now.UTC().Truncate(s.step).Add(s.step - span)
	_, retained := s.lastMeasured(es, s.before(es, first))
	for i := range points {
		at := first.Add(time.Duration(i) * s.step)
		e := s.get(es, s.stamp(at))
		if i == len(points)-1 {
			e = e.plus(unstored)
		}
		retained = *cmp.Or(e.Retained, &retained)
		points[i] = Point{at, e.Requests, e.Refusals, e.BytesIn, e.BytesOut, retained}
	}
	return points
}
