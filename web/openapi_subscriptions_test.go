package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/stretchr/testify/require"
)

var _ = leg(func(c *tour) {
	defer func(user string) { c.at["name"] = user }(c.at["name"])
	c.at["name"] = "builds"
	c.call("putSubscription", "", `{"topics":["cairn.>"]}`, 200, c.ana...)
	c.call("putSubscription", "", `{"topics":["cairn.>"]}`, 409)
	c.call("rewindSubscription", "", `{"to":"start"}`, 200)
	ack := fmt.Sprintf(`{"cursor":%q}`, c.call("pullMessages", "wait=1&limit=5", "", 200, c.ana...)["cursor"])
	c.call("acknowledge", "", ack, 204, c.ana...)
	c.call("getSubscription", "", "", 200)
	c.call("deleteSubscription", "", "", 204)

	receiver := httptest.NewServer(http.NotFoundHandler())
	defer receiver.Close()
	c.at["name"], c.at["id"] = "hook", "1"
	c.call("putSubscription", "", `{"topics":["cairn.content.file.>"],"url":"`+receiver.URL+`"}`, 200)
	c.call("deleteFile", "", "", 200)
	for deadline := time.Now().Add(time.Minute); len(c.call("listDeliveries", "", "", 200)["deliveries"].([]any)) == 0; time.Sleep(20 * time.Millisecond) {
		require.True(c.t, time.Now().Before(deadline), "nothing was sent")
	}
	c.call("listSubscriptions", "", "", 200)
	c.call("redeliver", "", "", 202)
	c.call("skipDelivery", "", "", 204)
	c.call("deleteSubscription", "", "", 204)
})
