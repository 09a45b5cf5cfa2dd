// Package ui holds the built web UI, so that Go alone builds the binary.
package ui

import "embed"

// Files has index.html and the assets folder, under dist.
//
//go:embed all:dist
var Files embed.FS
