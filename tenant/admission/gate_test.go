package admission

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/repo"
)

// These tests run on synctest's clock, so their times are exact and cost nothing.

// network joins gates. While it is split, no message gets through.
type network struct {
	gates     []*Gate
	listeners []func([]byte)
	split     atomic.Bool
	messages  atomic.Int64
}

func newNetwork(t *testing.T, nodes int, s Settings) *network {
	n := &network{gates: make([]*Gate, nodes)}
	for i := range n.gates {
		n.gates[i] = New(s)
		require.NoError(t, n.gates[i].Share(t.Context(), n))
	}
	return n
}

func (n *network) Publish(_ string, data []byte) {
	for _, hear := range n.listeners {
		if n.messages.Add(1); !n.split.Load() {
			hear(data)
		}
	}
}

func (n *network) Subscribe(_ string, hear func([]byte)) error {
	n.listeners = append(n.listeners, hear)
	return nil
}

func (n *network) Nodes() (members []cluster.Member, _ error) {
	for i := range n.gates {
		members = append(members, cluster.Member{Up: true, Self: i == 0, Linked: !n.split.Load()})
	}
	return members, nil
}

func in(tenant string, c Ceilings) Request {
	return Request{TenantID: "id-" + tenant, Tenant: tenant, Ceilings: c, User: "user-" + tenant}
}

func admit(t *testing.T, g *Gate, r Request) *Ticket {
	t.Helper()
	ticket, err := g.Admit(t.Context(), r)
	require.NoError(t, err)
	return ticket
}

func wantRefusal(t *testing.T, by Limit, err error) (wait time.Duration) {
	t.Helper()
	var refusal *Refusal
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, by, refusal.Limit)
	assert.GreaterOrEqual(t, refusal.Wait, time.Second)
	assert.Equal(t, ErrRefused, repo.Explain(err).Kind)
	return refusal.Wait
}

func refused(t *testing.T, g *Gate, r Request, by Limit) (wait time.Duration) {
	t.Helper()
	_, err := g.Admit(t.Context(), r)
	return wantRefusal(t, by, err)
}

// load is clients that repeat a request without a pause.
type load struct {
	sync.WaitGroup
	served, refused, waited atomic.Int64
}

func (l *load) add(t *testing.T, g *Gate, r Request, clients int, duration time.Duration, work func(*Ticket)) *load {
	for range clients {
		l.Go(func() {
			for end := time.Now().Add(duration); time.Now().Before(end); {
				asked := time.Now()
				ticket, err := g.Admit(t.Context(), r)
				if err != nil {
					l.refused.Add(1)
					time.Sleep(time.Millisecond)
					continue
				}
				l.waited.Add(int64(time.Since(asked)))
				work(ticket)
				ticket.Done()
				l.served.Add(1)
			}
		})
	}
	return l
}

func works(d time.Duration) func(*Ticket) { return func(*Ticket) { time.Sleep(d) } }

func TestATenantAloneIsNeverSlowedAndCostsNoMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNetwork(t, 2, Settings{Processors: 2})
		g, busy := n.gates[0], new(load)
		busy.add(t, g, in("a", Ceilings{}), 200, time.Second, works(10*time.Millisecond))
		// Neither its own users' calls outside any tenant nor its open streams are a neighbour.
		new(load).add(t, g, Request{User: "user-a"}, 1, time.Second, works(10*time.Millisecond)).Wait()
		busy.Wait()
		assert.EqualValues(t, 200*100, busy.served.Load())
		assert.Zero(t, busy.waited.Load())
		assert.Zero(t, n.messages.Load())
		assert.Empty(t, g.Decisions())
		assert.Equal(t, map[string]Usage{"id-a": {Requests: 200 * 100}}, g.Drain())
		assert.Empty(t, g.Drain())
	})
}

func TestAFloodGetsItsShareWhileAnotherTenantWorks(t *testing.T) {
	commits := func(ticket *Ticket) {
		ticket.Wait()
		time.Sleep(20 * time.Millisecond)
		ticket.Resume(2 * time.Millisecond)
	}
	for name, work := range map[string]func(*Ticket){"working": works(2 * time.Millisecond), "in the commit queue": commits} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := New(Settings{Processors: 4, FloodShare: 10})
				flood := new(load).add(t, g, in("noisy", Ceilings{}), 32, 8*time.Second, work)
				quiet := new(load).add(t, g, in("quiet", Ceilings{}), 1, 6*time.Second, works(5*time.Millisecond))
				time.Sleep(time.Second)
				before := flood.served.Load()
				quiet.Wait()
				held := flood.served.Load() - before
				assert.InEpsilon(t, 5*0.4/0.002, held, 0.15, "a tenth of four processors, for five seconds")
				assert.Zero(t, quiet.waited.Load())

				time.Sleep(presence + 100*time.Millisecond)
				waited := flood.waited.Load()
				flood.Wait()
				assert.Equal(t, waited, flood.waited.Load(), "alone again, it runs free")
				assert.Zero(t, flood.refused.Load())
				require.Len(t, g.Decisions(), 1)
				assert.Equal(t, Decision{TenantID: "id-noisy", Tenant: "noisy", User: "user-noisy", Outcome: Delayed, Limit: FairShare}, g.Decisions()[0].kind())
			})
		})
	}
}

func TestAFloodIsNotChargedForWaitingForTheStorage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var burnt atomic.Int64
		g := New(Settings{Processors: 4, FloodShare: 10, ProcessorTime: func() time.Duration { return time.Duration(burnt.Load()) }})
		mostlyWaits := func(*Ticket) { time.Sleep(4 * time.Millisecond); burnt.Add(int64(time.Millisecond)) }
		flood := new(load).add(t, g, in("noisy", Ceilings{}), 32, 6*time.Second, mostlyWaits)
		quiet := new(load).add(t, g, in("quiet", Ceilings{}), 1, 6*time.Second, mostlyWaits)
		time.Sleep(time.Second)
		before := flood.served.Load()
		quiet.Wait()
		assert.InEpsilon(t, 5*0.4/0.001, flood.served.Load()-before, 0.15, "a tenth of four processors, for five seconds")
		flood.Wait()
	})
}

func TestANeighbourThatAsksNowAndThenLeavesAFloodHalfOfTheNode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := New(Settings{Processors: 4})
		flood := new(load).add(t, g, in("noisy", Ceilings{}), 32, 6*time.Second, works(2*time.Millisecond))
		quiet := new(load).add(t, g, in("quiet", Ceilings{}), 1, 6*time.Second, func(ticket *Ticket) {
			ticket.Done()
			time.Sleep(300 * time.Millisecond)
		})
		time.Sleep(time.Second)
		before := flood.served.Load()
		quiet.Wait()
		assert.InEpsilon(t, 5*2/0.002, flood.served.Load()-before, 0.15)
		flood.Wait()
	})
}

func TestFloodsShareTimeEquallyWhateverTheirRequestsCost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := New(Settings{Processors: 2})
		cheap := new(load).add(t, g, in("cheap", Ceilings{}), 100, 10*time.Second, works(time.Millisecond))
		dear := new(load).add(t, g, in("dear", Ceilings{}), 10, 10*time.Second, works(10*time.Millisecond))
		quiet := new(load).add(t, g, in("quiet", Ceilings{}), 1, 10*time.Second, works(10*time.Millisecond))
		time.Sleep(3 * time.Second)
		cheapBefore, dearBefore := cheap.served.Load(), dear.served.Load()
		quiet.Wait()
		assert.InEpsilon(t, cheap.served.Load()-cheapBefore, 10*(dear.served.Load()-dearBefore), 0.35)
		cheap.Wait()
		dear.Wait()
	})
}

func TestAFloodThatQueuesBeforeTheGateIsHeldBackToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, r := New(Settings{Processors: 2}), in("noisy", Ceilings{})
		r.Age = 10 * time.Millisecond
		flood := new(load).add(t, g, r, 1, time.Second, works(time.Millisecond))
		new(load).add(t, g, in("quiet", Ceilings{}), 1, time.Second, works(5*time.Millisecond)).Wait()
		flood.Wait()
		assert.Less(t, flood.served.Load(), int64(300))
	})
}

func TestTenantsOfLikeLoadAreNotHeldBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, both := New(Settings{Processors: 2}), new(load)
		both.add(t, g, in("a", Ceilings{}), 16, time.Second, works(time.Millisecond))
		both.add(t, g, in("b", Ceilings{}), 20, time.Second, works(time.Millisecond)).Wait()
		assert.Zero(t, both.waited.Load())
	})
}

type slowClient struct{}

func (slowClient) Write(p []byte) (int, error) { time.Sleep(50 * time.Millisecond); return len(p), nil }
func (slowClient) Read(p []byte) (int, error)  { time.Sleep(50 * time.Millisecond); return len(p), nil }

func TestWaitingForSlowClientsIsNoFlood(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := New(Settings{Processors: 2})
		slow := new(load).add(t, g, in("slow", Ceilings{}), 50, 3*time.Second, func(ticket *Ticket) {
			_, _ = ticket.Read(t.Context(), slowClient{}, make([]byte, 100))
			_, _ = ticket.Write(t.Context(), slowClient{}, make([]byte, stride))
			_, _ = ticket.Write(t.Context(), slowClient{}, make([]byte, 100))
		})
		new(load).add(t, g, in("quiet", Ceilings{}), 1, 3*time.Second, works(10*time.Millisecond)).Wait()
		slow.Wait()
		assert.Empty(t, g.Decisions())
	})
}

func TestRatesHoldAcrossNodesWithAndWithoutMessages(t *testing.T) {
	const seconds, nodes = 20, 3
	download := func(ticket *Ticket) { _, _ = ticket.Write(context.Background(), io.Discard, make([]byte, 10_000)) }
	upload := func(ticket *Ticket) {
		for body := strings.NewReader(strings.Repeat("x", 10_000)); body.Len() > 0; {
			_, _ = ticket.Read(context.Background(), body, make([]byte, 4096))
		}
	}
	// Each allows 50 requests a second.
	for name, c := range map[string]struct {
		Settings
		Ceilings
		work func(*Ticket)
	}{
		"tenant's requests": {Ceilings: Ceilings{Requests: 50}, work: works(time.Millisecond)},
		"tenant's egress":   {Ceilings: Ceilings{EgressBytes: 500_000}, work: download},
		"user's requests":   {Settings: Settings{UserRequests: 50}, work: works(time.Millisecond)},
		"user's download":   {Settings: Settings{UserDownloadBytes: 500_000}, work: download},
		"user's upload":     {Settings: Settings{UserUploadBytes: 500_000}, work: upload},
	} {
		for _, split := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " split=", split), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					n, all := newNetwork(t, nodes, c.Settings), new(load)
					n.split.Store(split)
					for _, g := range n.gates {
						all.add(t, g, in("a", c.Ceilings), 2, seconds*time.Second, c.work)
					}
					all.Wait()
					assert.GreaterOrEqual(t, all.served.Load(), int64(50*seconds*9/10))
					assert.LessOrEqual(t, all.served.Load(), int64(50*(seconds+nodes+1)), "the rate, a full bucket on each node, and what was under way")
				})
			})
		}
	}
}

func TestRetryAfterIsEnoughAndRefusalsCostNoToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, r := New(Settings{}), in("a", Ceilings{Requests: 1})
		admit(t, g, r).Done()
		began := time.Now()
		for range promptRefusals {
			refused(t, g, r, TenantRequests)
		}
		assert.Zero(t, time.Since(began))
		wait := refused(t, g, r, TenantRequests)
		assert.Equal(t, lateRefusal, time.Since(began))
		admit(t, g, in("b", Ceilings{Requests: 1})).Done()
		time.Sleep(wait)
		admit(t, g, r).Done()
		assert.Equal(t, Usage{Requests: promptRefusals + 3, Refusals: promptRefusals + 1}, g.Drain()["id-a"])
		admit(t, g, in("a", Ceilings{})).Done() // a lifted ceiling is gone at once
	})
}

func TestPlacesHoldAcrossNodes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, r := newNetwork(t, 2, Settings{}), in("a", Ceilings{Concurrent: 3, Transfers: 1})
		a, b, transfer := n.gates[0], n.gates[1], r
		transfer.Transfer = true
		for i := range 100 { // one after another, they never meet
			ticket := admit(t, n.gates[i%2], transfer)
			time.Sleep(time.Duration(i) * 7 * time.Millisecond)
			ticket.Done()
		}
		long := admit(t, a, transfer)
		defer long.Done()
		time.Sleep(2*reportEvery + time.Millisecond)
		refused(t, a, transfer, TenantTransfers)
		refused(t, b, transfer, TenantTransfers)
		defer admit(t, b, r).Done()
		defer admit(t, b, r).Done()
		time.Sleep(time.Minute)
		refused(t, a, r, TenantConcurrent)
		refused(t, b, r, TenantConcurrent)
		long.Done()
		admit(t, b, transfer).Done()
	})
}

func TestRequestsThatAreShortOrBeginTogetherShareTheCeiling(t *testing.T) {
	const ceiling = 12
	for _, lasting := range []time.Duration{10 * time.Millisecond, 90 * time.Millisecond, 2 * time.Second} {
		for _, used := range []int{1, 2, 3} {
			synctest.Test(t, func(t *testing.T) {
				n, all := newNetwork(t, 3, Settings{}), new(load)
				for _, g := range n.gates {
					admit(t, g, in("b", Ceilings{Concurrent: ceiling})).Done() // which has the nodes counted
				}
				time.Sleep(time.Second)
				var mu sync.Mutex
				var running, most int
				count := func(n int) { mu.Lock(); running += n; most = max(most, running); mu.Unlock() }
				for _, g := range n.gates[:used] {
					all.add(t, g, in("a", Ceilings{Concurrent: ceiling}), ceiling, time.Second, func(*Ticket) { count(1); time.Sleep(lasting); count(-1) })
				}
				all.Wait()
				assert.Equal(t, ceiling, most, "requests of %s on %d nodes", lasting, used)
				if used == 1 {
					assert.Zero(t, all.refused.Load(), "one node may have the whole ceiling")
				}
			})
		}
	}
}

func TestAFloodOfATenantThatIsNotServedIsCountedAndAnsweredLate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, began := New(Settings{}), time.Now()
		for range promptRefusals + 1 {
			g.TurnAway(t.Context(), "id-a")
		}
		assert.Equal(t, lateRefusal, time.Since(began))
		assert.Equal(t, Usage{Requests: promptRefusals + 1, Refusals: promptRefusals + 1}, g.Drain()["id-a"])
	})
}

func TestThePlacesOfASilentNodeComeFree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, r := newNetwork(t, 2, Settings{}), in("a", Ceilings{Concurrent: 2})
		defer admit(t, n.gates[0], r).Done()
		defer admit(t, n.gates[0], r).Done()
		time.Sleep(time.Second)
		refused(t, n.gates[1], r, TenantConcurrent)
		n.split.Store(true)
		time.Sleep(reportLife)
		defer admit(t, n.gates[1], r).Done()
		time.Sleep(countEvery)
		refused(t, n.gates[1], r, TenantConcurrent) // its half is one
	})
}

func TestATightenedLimitLetsRunningWorkFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, tight := New(Settings{}), in("a", Ceilings{Concurrent: 1, EgressBytes: 1000})
		var running []*Ticket
		for range 20 {
			running = append(running, admit(t, g, in("a", Ceilings{})))
		}
		refused(t, g, tight, TenantConcurrent)
		var all sync.WaitGroup
		for _, ticket := range running {
			all.Go(func() {
				defer ticket.Done()
				n, err := ticket.Write(t.Context(), io.Discard, make([]byte, 5000))
				assert.NoError(t, err)
				assert.Equal(t, 5000, n)
			})
		}
		synctest.Wait()
		assert.Greater(t, refused(t, g, tight, TenantEgress), maxBacklog)
		all.Wait()
		admit(t, g, tight).Done()
		assert.EqualValues(t, 20*5000, g.Drain()["id-a"].BytesOut)
	})
}

func TestOneTenantCannotTakeAllBuffers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := New(Settings{BufferBytes: 400})
		first, second, other := admit(t, g, in("a", Ceilings{})), admit(t, g, in("a", Ceilings{})), admit(t, g, in("b", Ceilings{}))
		require.NoError(t, first.Buffer(t.Context(), 200))
		require.NoError(t, first.Buffer(t.Context(), 1000), "more than it may have is all that it may have")
		wantRefusal(t, Buffers, second.Buffer(t.Context(), 1))
		require.NoError(t, other.Buffer(t.Context(), 100))
		assert.EqualValues(t, 400, g.Buffered())
		time.AfterFunc(time.Second, first.Done)
		require.NoError(t, second.Buffer(t.Context(), 300))
		second.Done()
		other.Done()
		assert.Zero(t, g.Buffered())
	})
}

func TestOneTenantsDecisionsDoNotPushOutAnothers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := New(Settings{})
		refuse := func(tenant, user string) {
			r := in(tenant, Ceilings{Requests: 1})
			r.User = user
			for err := error(nil); err == nil; {
				var ticket *Ticket
				if ticket, err = g.Admit(t.Context(), r); err == nil {
					ticket.Done()
				}
			}
		}
		refuse("quiet", "ana")
		for i := range 2 * maxDecisions {
			refuse("noisy", fmt.Sprint(i))
		}
		assert.Len(t, g.Decisions(), 1+maxOfOne)
		assert.Equal(t, "ana", g.Decisions()[0].User)
		for i := range 2 * maxDecisions {
			refuse(fmt.Sprint(i), "ana")
		}
		assert.Len(t, g.Decisions(), maxDecisions)
		assert.Len(t, g.latest, maxDecisions)
	})
}

func TestRandomRequestsKeepTheCeilingsAndLeaveNothingBehind(t *testing.T) {
	for seed := range uint64(5) {
		synctest.Test(t, func(t *testing.T) {
			g := New(Settings{Processors: 2, BufferBytes: 1000, UserDownloadBytes: 50 << 20})
			var clients sync.WaitGroup
			var limited atomic.Int64
			part := make([]byte, 2*stride)
			for client := range uint64(40) {
				clients.Go(func() {
					random := rand.New(rand.NewPCG(seed, client))
					some := func(most time.Duration) time.Duration { return time.Duration(random.Int64N(int64(most))) }
					r := []Request{in("quiet", Ceilings{}), {User: "ana"}, in("limited", Ceilings{Concurrent: 3}), in("noisy", Ceilings{})}[min(client, 2+client%2)]
					for range 50 {
						ctx, cancel := context.WithTimeout(t.Context(), some(3*time.Second))
						if ticket, err := g.Admit(ctx, r); err == nil {
							if r.Tenant == "limited" {
								assert.LessOrEqual(t, limited.Add(1), int64(3))
							}
							for range random.IntN(4) {
								switch random.IntN(5) {
								case 0:
									_, _ = ticket.Write(ctx, io.Discard, part[:random.IntN(len(part))])
								case 1:
									_, _ = ticket.Read(ctx, slowClient{}, make([]byte, stride))
								case 2:
									_ = ticket.Buffer(ctx, random.Int64N(900))
								case 3:
									time.Sleep(some(2 * laneLease))
								default:
									ticket.Wait()
									time.Sleep(some(time.Millisecond))
									ticket.Resume(some(time.Millisecond))
								}
							}
							if r.Tenant == "limited" {
								limited.Add(-1)
							}
							ticket.Done()
						}
						cancel()
					}
				})
			}
			clients.Wait()
			assert.Zero(t, g.Buffered())
			assert.Zero(t, g.busy)
			for _, a := range g.accounts {
				assert.Zero(t, a.active, a.key)
				assert.Empty(t, a.held, a.key)
				assert.Zero(t, a.gauges[operations].here+a.gauges[operations].waiting, a.key)
			}
		})
	}
}

func BenchmarkPlainRequest(b *testing.B) {
	g, r, answer := New(Settings{}), in("a", Ceilings{}), make([]byte, 1000)
	for b.Loop() {
		ticket, _ := g.Admit(b.Context(), r)
		_, _ = ticket.Write(b.Context(), io.Discard, answer)
		ticket.Done()
	}
}
