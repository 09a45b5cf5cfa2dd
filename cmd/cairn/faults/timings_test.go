package faults

import (
	"fmt"
	"slices"
	"time"
)

// timings are how long something took each time. A limit applies to their
// median, because a busy machine can stall any one of them.
type timings []time.Duration

func (d timings) median() time.Duration { return slices.Sorted(slices.Values(d))[len(d)/2] }

func (d timings) String() string {
	return fmt.Sprintf("median %v, longest %v, of %d", d.median().Round(time.Millisecond), slices.Max(d).Round(time.Millisecond), len(d))
}
