package main

import (
	"context"
	"fmt"
	"net/http"
)

// roomyQuota leaves the saves of a run far more room than they take.
const roomyQuota = 100 << 30

func (s *cairn) setQuota(c *client, bytes int64) error {
	_, err := c.do(http.MethodPatch, "/api/v1/tenants/default", fmt.Appendf(nil, `{"max_retained_bytes":%d}`, bytes), s.auth, jsonType)
	return err
}

// besideQuota runs a workload with a quota and without. Without goes first and last, so that a drift favours neither.
func besideQuota(run func(context.Context, *trial) error) func(context.Context, *trial) error {
	return func(ctx context.Context, t *trial) error {
		s := t.system.(*cairn)
		clients, disconnect, err := t.connect(ctx, 1, 1)
		if err != nil {
			return err
		}
		defer disconnect()
		rates := map[int64]float64{}
		for _, quota := range []int64{0, roomyQuota, roomyQuota, 0} {
			if err := s.setQuota(clients[0], quota); err != nil {
				return err
			}
			part, err := t.aside(ctx, s, run)
			if err != nil {
				return err
			}
			rates[quota] += part[rate] / 2
		}
		t.record(measure{Name: "no quota", Unit: "/s"}, rates[0])
		t.record(measure{Name: "with a quota", Unit: "/s"}, rates[roomyQuota])
		if rates[0] > 0 {
			t.record(measure{Name: "with of without", Unit: "%"}, 100*rates[roomyQuota]/rates[0])
		}
		return nil
	}
}
