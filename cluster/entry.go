package cluster

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"strconv"
	"time"
)

// Each start of a node leaves two files in the shared folder:
//
//	ID.json          its card, written once
//	ID.MILLIS.up     empty; renamed at every heartbeat, and last to ID.MILLIS.down
//
// The heartbeat is a name because a listing is the one thing that NFS clients
// always see fresh: they cache a file's times for up to a minute, and changing
// a file that another client has read waits for its delegation.
var fileNamePattern = regexp.MustCompile(`^((\d{13})-[A-Z2-7]+)\.(?:json|(\d{13})\.(up|down))$`)

// A card is what one start of a node says about itself.
type card struct {
	// ID begins with the time of the start, so older nodes sort first.
	ID        string    `json:"id"`
	Cell      string    `json:"cell"`
	Name      string    `json:"name"`
	URL       string    `json:"url"`
	Version   string    `json:"version"`
	Started   time.Time `json:"started"`
	Addresses []string  `json:"addresses,omitempty"` // of its embedded server, best first
}

func newCard(cfg Config) card {
	now := cfg.Now().UTC().Truncate(time.Millisecond)
	return card{
		ID:      fmt.Sprintf("%013d-%s", now.UnixMilli(), rand.Text()[:10]),
		Cell:    cfg.Cell,
		Name:    cfg.Name,
		URL:     cfg.URL,
		Version: cfg.Version,
		Started: now,
	}
}

// A beat is a node's last sign of life.
type beat struct {
	seen    time.Time
	stopped bool
}

// after orders the beats of one node. Nothing follows a stop.
func (b beat) after(other beat) bool {
	return !other.stopped && (b.stopped || b.seen.After(other.seen))
}

// An entry is a node as the folder shows it.
type entry struct {
	card
	beat
	up bool
	// replaced means that the node was started again under the same name.
	replaced bool
}

// replacedBy tells a restart from two nodes that share a name: only in the
// second case does the older one live on after the newer has started.
func (e entry) replacedBy(other entry) bool {
	return other.Name == e.Name && other.ID > e.ID && (e.stopped || !e.seen.After(other.Started))
}

func cardName(id string) string {
	return id + ".json"
}

func beatName(id string, b beat) string {
	state := "up"
	if b.stopped {
		state = "down"
	}
	return fmt.Sprintf("%s.%013d.%s", id, b.seen.UnixMilli(), state)
}

// A trace is all that a listing says about one start of a node.
type trace struct {
	beat    // until there is a heartbeat, the time of the start
	beating bool
	files   []string
}

// parseListing groups file names by node, and ignores those that are not ours.
func parseListing(names []string) map[string]trace {
	traces := map[string]trace{}
	for _, name := range names {
		m := fileNamePattern.FindStringSubmatch(name)
		if m == nil {
			continue
		}
		t := traces[m[1]]
		t.files = append(t.files, name)
		if m[3] != "" {
			if b := (beat{parseMillis(m[3]), m[4] == "down"}); !t.beating || b.after(t.beat) {
				t.beat, t.beating = b, true
			}
		} else if !t.beating {
			t.seen = parseMillis(m[2])
		}
		traces[m[1]] = t
	}
	return traces
}

func parseMillis(digits string) time.Time {
	millis, _ := strconv.ParseInt(digits, 10, 64) // thirteen digits always fit
	return time.UnixMilli(millis).UTC()
}
