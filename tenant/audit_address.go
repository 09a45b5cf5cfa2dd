package tenant

import (
	"context"
	"strings"
)

// A change's entry is derived from its commit, so the client's address is the last line of that commit's message.
const addressTrailer = "\n\nClient-address:"

type addressKey struct{}

// From returns a context whose changes of the accounts are audited as coming from an address.
func From(ctx context.Context, address string) context.Context {
	return context.WithValue(ctx, addressKey{}, address)
}

// withAddress adds the line even if it is empty, so that no name in a message can pose as it.
func withAddress(ctx context.Context, message string) string {
	address, _ := ctx.Value(addressKey{}).(string)
	return strings.TrimSpace(message + addressTrailer + " " + address)
}

func cutAddress(stored string) (message, address string) {
	if at := strings.LastIndex(stored, addressTrailer); at >= 0 {
		stored, address = stored[:at], stored[at+len(addressTrailer):]
	}
	return strings.TrimSpace(stored), strings.TrimSpace(address)
}
