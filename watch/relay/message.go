package relay

import (
	"encoding/json"
	"strconv"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/watch"
)

const (
	clusterHeader   = "Cairn-Cluster"
	journalHeader   = "Cairn-Journal"
	sourceHeader    = "Cairn-Source"
	truncatedHeader = "Cairn-Truncated"
)

// entry is an event, and the id of its journal.
type entry struct {
	journal string
	*watch.Event
}

// sender is who the messages are from. The source is the epoch of the cluster's
// ledger, which tells a cluster from one that was restored from its backup.
type sender struct{ cell, cluster, source string }

func (r *Relay) subjects() (subjects []string) {
	for _, domain := range r.Domains {
		subjects = append(subjects, "cairn."+domain+".>")
	}
	return subjects
}

// message leaves the long fields out of an event that does not fit, so that it keeps its place and holds up no other.
func (s sender) message(e entry, fits func(cluster.Message) bool) (m cluster.Message, err error) {
	m.Subject = e.Topic + "." + cluster.Escape(e.Tenant) + "." + cluster.Escape(e.Repo)
	m.Header = map[string][]string{
		"Cairn-Version": {e.Version}, "Cairn-Sequence": {strconv.FormatUint(e.Sequence, 10)}, "Cairn-Epoch": {e.Epoch},
		"Cairn-Cell": {s.cell}, clusterHeader: {s.cluster}, sourceHeader: {s.source}, journalHeader: {e.journal},
	}
	if m.Data, err = json.Marshal(e.Event); err != nil || fits(m) {
		return m, err
	}
	short := *e.Event
	short.Event = repo.Event{Sequence: e.Sequence, Topic: e.Topic, Commit: e.Commit, Actor: e.Actor, Node: e.Node, Time: e.Time, Last: e.Last}
	m.Header[truncatedHeader] = []string{strconv.Itoa(len(m.Data))}
	m.Data, err = json.Marshal(short)
	return m, err
}

// parse returns the event in a message of this cluster, from a source or, if that is empty, from any.
func (s sender) parse(m *cluster.Message, source string) (e entry, ours bool) {
	if m == nil || m.Get(clusterHeader) != s.cluster || source != "" && m.Get(sourceHeader) != source {
		return e, false
	}
	e = entry{m.Get(journalHeader), new(watch.Event)}
	return e, json.Unmarshal(m.Data, e.Event) == nil
}
