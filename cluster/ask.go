package cluster

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"sync"
	"time"
)

const (
	questionTopic = "question"
	answerTopic   = "answer"

	// answerWait is how long the other nodes have to answer.
	answerWait = time.Second
)

type question struct {
	ID      string   `json:"id"`
	Subject string   `json:"subject"`
	To      []string `json:"to"`
}

type answer struct {
	ID    string          `json:"id"`
	From  string          `json:"from"`
	Value json.RawMessage `json:"value"`
}

// questions are what a node can answer, and what it is waiting to be told.
type questions struct {
	answerers sync.Map // func() any, by subject
	waiting   sync.Map // chan answer, by the question's id
}

// Answer makes the node answer a subject with what fn returns, as JSON.
func (n *Node) Answer(subject string, fn func() any) { n.questions.answerers.Store(subject, fn) }

// Ask puts a subject to some members, which may include this node, and returns
// their answers by name. Those that are down, or say nothing within a second, are absent.
func Ask[T any](ctx context.Context, n *Node, subject string, members []Member) map[string]T {
	q := question{ID: rand.Text(), Subject: subject}
	for _, m := range members {
		if m.Up || m.Self {
			q.To = append(q.To, m.Name)
		}
	}
	heard := make(chan answer, len(q.To))
	n.questions.waiting.Store(q.ID, heard)
	defer n.questions.waiting.Delete(q.ID)
	n.send(questionTopic, q)
	go n.reply(q, n.hear)

	ctx, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	answers := map[string]T{}
	for len(answers) < len(q.To) {
		select {
		case a := <-heard:
			var value T
			if json.Unmarshal(a.Value, &value) == nil {
				answers[a.From] = value
			}
		case <-ctx.Done():
			return answers
		}
	}
	return answers
}

// listen subscribes before the bus starts, when that cannot fail. What does not decode is from another version.
func (n *Node) listen() {
	_ = n.bus.subscribe(questionTopic, func(data []byte) {
		if q := (question{}); json.Unmarshal(data, &q) == nil {
			go n.reply(q, func(a answer) { n.send(answerTopic, a) })
		}
	})
	_ = n.bus.subscribe(answerTopic, func(data []byte) {
		if a := (answer{}); json.Unmarshal(data, &a) == nil {
			n.hear(a)
		}
	})
}

func (n *Node) send(topic string, message any) {
	data, _ := json.Marshal(message) // strings and JSON always encode
	n.Publish(topic, data)
}

func (n *Node) reply(q question, deliver func(answer)) {
	name := n.roster.self.Name
	if fn, ok := n.questions.answerers.Load(q.Subject); ok && slices.Contains(q.To, name) {
		if value, err := json.Marshal(fn.(func() any)()); err == nil {
			deliver(answer{q.ID, name, value})
		}
	}
}

func (n *Node) hear(a answer) {
	if heard, ok := n.questions.waiting.Load(a.ID); ok {
		select {
		case heard.(chan answer) <- a:
		default:
		}
	}
}
