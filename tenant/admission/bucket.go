package admission

import "time"

// flow is something that is limited by rate.
type flow int

const (
	requests flow = iota
	upload
	download
	flows
)

const (
	// burst is how much of its rate a full bucket holds.
	burst = time.Second
	// maxBacklog is how far running transfers may have spent ahead before new requests are refused.
	maxBacklog = 2 * time.Second
)

// bucket is a token bucket, kept as the time at which it is full again. Unlike rate.Limiter it can owe any
// amount, which is how it takes in what other nodes have spent.
type bucket struct {
	rate   int64 // a second; zero is no limit
	fullAt time.Duration
	untold int64 // spent here since the last report
}

// setRate forgives what is owed under another rate.
func (b *bucket) setRate(rate int64) {
	if rate != b.rate {
		*b = bucket{rate: rate}
	}
}

func (b *bucket) price(tokens float64) time.Duration {
	return time.Duration(tokens / float64(b.rate) * float64(time.Second))
}

// wait is how long it is until the bucket has this many tokens, or is full.
func (b *bucket) wait(now time.Duration, tokens float64) time.Duration {
	if b.rate == 0 {
		return 0
	}
	return max(0, b.fullAt+min(b.price(tokens), burst)-burst-now)
}

// spend takes tokens, whether or not the bucket has them, and returns how long it is until they are paid for.
func (b *bucket) spend(now time.Duration, tokens float64) time.Duration {
	if b.rate == 0 {
		return 0
	}
	b.fullAt = max(b.fullAt, now) + b.price(tokens)
	return b.wait(now, 0)
}

// holding is something that is limited by how many there are at one time.
type holding int

const (
	operations holding = iota
	transfers
	holdings
)

type gauge struct {
	ceiling int64 // zero is no limit
	here    int64
	// The least that was held since the last report, and the most that was asked for. Other nodes count the first in full.
	// To them a short request seems to last until the next report, so they count the second only up to an equal part.
	steady, peak int64
	waiting      int64
	// heardAt is when this node may begin to take more than its equal part. It is zero while it has no need to.
	heardAt time.Duration
}

func (g *gauge) add(n int64) {
	g.here += n
	g.steady, g.peak = min(g.steady, g.here), max(g.peak, g.here)
}
