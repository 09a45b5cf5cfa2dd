package cluster

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"
)

// beaconTopic is not a valid topic for callers, so none of theirs can clash.
const beaconTopic = "$beacon"

// A beacon is what each node publishes once a heartbeat.
type beacon struct {
	From  string   `json:"from"`
	Hears []string `json:"hears"`
}

// links finds out which nodes messages get through to. It never touches
// storage, so it carries on while the mount hangs.
type links struct {
	self       string
	bus        *bus
	pulse      *pulse
	onStranger func()

	mu    sync.Mutex
	heard map[string]contact
}

type contact struct {
	at      time.Time
	hearsUs bool
}

func (c contact) stale() bool {
	return time.Since(c.at) > silence
}

func newLinks(self string, b *bus, onStranger func()) *links {
	l := &links{self: self, bus: b, pulse: newPulse(), onStranger: onStranger, heard: map[string]contact{}}
	_ = b.subscribe(beaconTopic, l.receive) // fails only on a closed bus
	return l
}

func (l *links) linked(id string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	c := l.heard[id]
	return c.hearsUs && !c.stale()
}

func (l *links) announce() {
	l.mu.Lock()
	maps.DeleteFunc(l.heard, func(_ string, c contact) bool { return c.stale() })
	hears := slices.Collect(maps.Keys(l.heard))
	l.mu.Unlock()
	data, _ := json.Marshal(beacon{From: l.self, Hears: hears}) // strings always encode
	l.bus.publish(beaconTopic, data)
}

func (l *links) receive(data []byte) {
	var b beacon
	if json.Unmarshal(data, &b) != nil {
		return
	}
	l.mu.Lock()
	stranger := l.heard[b.From].stale()
	l.heard[b.From] = contact{at: time.Now(), hearsUs: slices.Contains(b.Hears, l.self)}
	l.mu.Unlock()
	if stranger {
		l.pulse.hurry()
		l.onStranger()
	}
}
