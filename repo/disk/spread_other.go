//go:build !linux

package disk

// Spread is a hint to Linux's ext4.
func Spread(string) {}
