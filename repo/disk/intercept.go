//go:build !faults

package disk

import "time"

// intercept comes before every operation. Only a fault build gives it a body.
func intercept(_, _, _ string) error { return nil }

// Omitted reports whether a safeguard is switched off. Only a fault build can
// do that, to show that the tests notice.
func Omitted(_ string) bool { return false }

// Skew is added to this machine's wall clock. Only a fault build has any.
func Skew() time.Duration { return 0 }
