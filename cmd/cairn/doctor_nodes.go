package main

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cairnrepo/cairn/cluster"
	"github.com/cairnrepo/cairn/repo"
	"github.com/cairnrepo/cairn/repo/mount"
)

const (
	answerPatience = 6 * mount.AnswerEvery
	// A node that has run for less than this may not have found its peers yet.
	linkPatience = 5 * time.Second
)

// nodeFacts is what a running node tells the doctor.
type nodeFacts struct {
	Name      string    `json:"name"`
	Started   time.Time `json:"started"`
	Host      string    `json:"host"`
	User      int       `json:"user"`
	Connected bool      `json:"connected"`
	// Unlinked names the nodes that are up, and that its messages do not reach.
	Unlinked []string `json:"unlinked,omitempty"`
}

type nodeAnswer = mount.Answer[nodeFacts]

// answerDoctors makes a node answer cairn doctor, until ctx ends.
func answerDoctors(ctx context.Context, dir *repo.Directory, node *cluster.Node) {
	mount.AnswerProbes(ctx, dir.ScratchDir(), func() nodeFacts {
		facts := nodeFacts{User: os.Geteuid(), Connected: node.Connected()}
		facts.Host, _ = os.Hostname()
		members, _ := node.Nodes() // without them the answer has no name, and the doctor reports silence
		for _, m := range members {
			if m.Self {
				facts.Name, facts.Started = m.Name, m.Started
			} else if m.Up && !m.Linked && dir.Now().Sub(m.Started) > linkPatience {
				facts.Unlinked = append(facts.Unlinked, m.Name)
			}
		}
		if dir.Now().Sub(facts.Started) <= linkPatience {
			facts.Unlinked = nil
		}
		return facts
	})
}

func (d *doctor) checkNodes(ctx context.Context, dir *repo.Directory) {
	cfg := cluster.Config{Dir: dir.StatePath(nodesFolder), ClusterID: dir.ClusterID(), Secret: dir.Secret(), Name: "doctor", Now: dir.Now}
	peers, err := cluster.Peers(cfg)
	if err != nil {
		d.found("nodes", "%v", err).fail(accessFix(err, "Look for errors of the disk or the file server."))
		return
	}
	answers, err := askNodes(ctx, dir, peers)
	if err != nil {
		d.found("locking", "%v", err).fail(accessFix(err, "Use a file system with file locks. For NFS, that is version 4.1 or later."))
		return
	}
	if len(peers) == 0 {
		d.found("locking", "no node is running, so locks between nodes are untested").warn("Start a node on another host, and ask again.")
	}
	for _, peer := range peers {
		if answer, ok := answerOf(answers, peer); ok {
			d.judgeAnswer(answer)
		} else {
			d.found("locking", "node %s gave no answer within %s", peer.Name, answerPatience).
				fail("If it has just died, ask again in ten seconds. Otherwise it is frozen, or cannot write to its mount: read its log.")
		}
		d.checkPeer(ctx, cfg, peer)
	}
}

// askNodes holds a lock until every peer has tried it, or patience ends.
func askNodes(ctx context.Context, dir *repo.Directory, peers []cluster.Peer) ([]nodeAnswer, error) {
	probe, err := mount.Ask[nodeFacts](dir.ScratchDir())
	if err != nil {
		return nil, err
	}
	defer probe.Close()
	for deadline := time.Now().Add(answerPatience); ; time.Sleep(mount.AnswerEvery / 10) {
		answers, err := probe.Answers()
		silent := func(p cluster.Peer) bool {
			_, answered := answerOf(answers, p)
			return !answered
		}
		if err != nil || !slices.ContainsFunc(peers, silent) || time.Now().After(deadline) || ctx.Err() != nil {
			return answers, err
		}
	}
}

func answerOf(answers []nodeAnswer, peer cluster.Peer) (nodeAnswer, bool) {
	for _, a := range answers {
		if a.Node.Name == peer.Name && a.Node.Started.Equal(peer.Started) {
			return a, true
		}
	}
	return nodeAnswer{}, false
}

func (d *doctor) judgeAnswer(a nodeAnswer) {
	node, where := a.Node, "on "+a.Node.Host
	if host, _ := os.Hostname(); host == node.Host {
		where = "on this host"
	}
	switch {
	case a.Failure != "":
		d.found("locking", "node %s %s cannot try a lock: %s", node.Name, where, a.Failure).fail("Run cairn doctor there, as that node's user.")
	case !a.Excluded:
		d.found("locking", "node %s %s took a lock that is held here", node.Name, where).
			fail("Mount the same export on both hosts, by NFS 4.1 or later, without nolock or local_lock, and not through a gateway that exports it again.")
	default:
		d.found("locking", "node %s %s cannot take a lock that is held here", node.Name, where).ok()
	}
	if node.User != os.Geteuid() {
		d.found("user", "node %s runs as user %d, and the doctor as user %d", node.Name, node.User, os.Geteuid()).
			fail("Run every node, and the doctor, with one user id.")
	}
	if !node.Connected {
		d.found("peers", "node %s has no connection to NATS, so its events are slow", node.Name).fail("Its log says why. Run cairn doctor there.")
	} else if len(node.Unlinked) > 0 {
		d.found("peers", "messages from node %s do not reach %s, so events are slow", node.Name, strings.Join(node.Unlinked, ", ")).
			fail("Give all nodes the same --nats-url, or none and mesh addresses that the others can dial.")
	}
}

func (d *doctor) checkPeer(ctx context.Context, cfg cluster.Config, peer cluster.Peer) {
	if peer.Version != buildVersion() {
		d.found("peers", "node %s runs version %s, and this is %s", peer.Name, peer.Version, buildVersion()).warn("Finish the upgrade.")
	}
	switch meshed := len(peer.Addresses) > 0; {
	case meshed == (d.nats.URL != ""):
		d.found("peers", "of node %s and this host, only one has a --nats-url", peer.Name).fail("Give all nodes the same --nats-url, or none.")
	case meshed:
		if address, err := cluster.Reach(ctx, cfg, peer); err != nil {
			d.found("peers", "node %s cannot be reached: %v", peer.Name, err).
				fail("Give it a --mesh-listen that is not loopback, open that port, and behind NAT set --mesh-advertise.")
		} else {
			d.found("peers", "node %s answers at %s, and holds the cluster's secret", peer.Name, address).ok()
		}
	}
}

func (d *doctor) checkNATS(clusterID string) {
	if d.nats == (cluster.External{}) {
		d.found("nats", "the nodes use their embedded mesh").ok()
		return
	}
	clusterID = cmp.Or(clusterID, "0")
	if hosts, err := d.nats.Try(clusterID); err != nil {
		d.found("nats", "%s", strings.TrimPrefix(hosts+": "+err.Error(), ": ")).
			fail("Check --nats-url and the other --nats flags. The user must publish and subscribe to cairn-nodes." + clusterID + ".>")
	} else {
		d.found("nats", "a message through %s came back", hosts).ok()
	}
}
