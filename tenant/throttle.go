package tenant

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"
)

const failureTopic = "failed-sign-in"

// Failures are counted three ways. One address guessing at one name is stopped
// early, and cannot by itself lock that user out from elsewhere.
var failureLimits = [3]struct {
	burst int
	every time.Duration
}{
	{10, 30 * time.Second}, // a name from an address
	{50, 10 * time.Second}, // a name from anywhere
	{200, time.Second},     // an address, which may be a whole office
}

// ThrottledError says when a password may be tried again.
type ThrottledError struct{ Wait time.Duration }

func (e *ThrottledError) Unwrap() error { return ErrThrottled }

func (e *ThrottledError) Error() string {
	return fmt.Sprintf("There were too many failed sign-ins. Try again in %.0f seconds.", math.Ceil(e.Wait.Seconds()))
}

// Bus carries messages to the other nodes, at most once.
type Bus interface {
	Publish(topic string, data []byte)
	Subscribe(topic string, fn func(data []byte)) error
}

// attempt names the counters of one try, in the order of failureLimits.
type attempt [len(failureLimits)]string

type throttle struct {
	bus Bus

	mu       sync.Mutex
	counters *simplelru.LRU[string, *rate.Limiter]
}

func newThrottle() *throttle {
	counters, _ := simplelru.NewLRU[string, *rate.Limiter](100_000, nil) // fails only for a size below one
	return &throttle{counters: counters}
}

// ShareFailures counts failed sign-ins across the cluster. Without it, each node counts its own.
func (a *Accounts) ShareFailures(bus Bus) error {
	a.throttle.bus = bus
	return bus.Subscribe(failureTopic, func(data []byte) {
		var failed attempt
		if json.Unmarshal(data, &failed) == nil {
			a.throttle.charge(failed)
		}
	})
}

func (t *throttle) counter(at attempt, i int) *rate.Limiter {
	counter, ok := t.counters.Get(at[i])
	if !ok {
		counter = rate.NewLimiter(rate.Every(failureLimits[i].every), failureLimits[i].burst)
		t.counters.Add(at[i], counter)
	}
	return counter
}

// wait returns how long it is until every counter allows a try.
func (t *throttle) wait(at attempt) (wait time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, limit := range failureLimits {
		wait = max(wait, time.Duration((1-t.counter(at, i).Tokens())*float64(limit.every)))
	}
	return wait
}

func (t *throttle) charge(at attempt) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i := range at {
		t.counter(at, i).Allow()
	}
}

// checking lets few passwords be tried at once, so that parallel guesses cannot all pass before one is counted.
var checking = make(chan struct{}, 2)

// tryPassword checks a password against a hash, unless there were too many failures.
func (a *Accounts) tryPassword(ctx context.Context, name, hash, password, address string) (bool, error) {
	name = hashSecret(strings.ToLower(name)) // it may be a password typed into the wrong field
	at, t := attempt{name + " " + address, name, address}, a.throttle
	select {
	case checking <- struct{}{}:
		defer func() { <-checking }()
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
	if wait := t.wait(at); wait > 0 {
		return false, &ThrottledError{wait}
	}
	ok, err := passwordMatches(ctx, hash, password)
	if err == nil && !ok {
		if t.charge(at); t.bus != nil {
			data, _ := json.Marshal(at) // strings always encode
			t.bus.Publish(failureTopic, data)
		}
	}
	return ok, err
}
