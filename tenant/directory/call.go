package directory

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/cairnrepo/cairn/cluster"
)

// An answer begins with one of these bytes.
const answered, failed = '+', '-'

// Call is a question from another cell.
type Call struct {
	// To is the id of the cluster that it is meant for.
	To   string          `json:"to"`
	Body json.RawMessage `json:"body"`
}

// Handler answers a call. Anyone on NATS may have sent it: see Seal.
type Handler func(ctx context.Context, call Call) ([]byte, error)

// Handle makes this node answer a verb.
func (d *Directory) Handle(verb string, handler Handler) { d.calls.Store(verb, handler) }

// Call sends a body, as JSON, to one node of another cell, and waits a second at most for the answer.
func (d *Directory) Call(ctx context.Context, cell Cell, verb string, body any) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	data, _ := json.Marshal(Call{cell.ID, encoded}) // a string and JSON always encode
	reply, err := d.cfg.Gateway.Call(ctx, cell.ID, verb, data)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the cell %s does not answer: %w", cell.Name, err)
	case len(reply) == 0 || reply[0] != answered:
		return nil, fmt.Errorf("the cell %s cannot answer: %.200s", cell.Name, reply[min(1, len(reply)):])
	}
	return reply[1:], nil
}

func (d *Directory) answer(r cluster.Request) cluster.Message {
	data, err := d.dispatch(r)
	if err != nil {
		return cluster.Message{Data: append([]byte{failed}, err.Error()...)}
	}
	return cluster.Message{Data: append([]byte{answered}, data...)}
}

func (d *Directory) dispatch(r cluster.Request) ([]byte, error) {
	var call Call
	if json.Unmarshal(r.Data, &call) != nil || call.To != d.cfg.ClusterID {
		return nil, errors.New("the message is not meant for this cell")
	}
	handler, known := d.calls.Load(r.Subject)
	if !known {
		return nil, errors.New("this version of Cairn has no such call")
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*patience)
	defer cancel()
	return handler.(Handler)(ctx, call)
}
