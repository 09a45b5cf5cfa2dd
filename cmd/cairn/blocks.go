package main

import (
	"errors"
	"time"

	"github.com/spf13/pflag"

	"github.com/cairnrepo/cairn/repo"
)

// blockSettings are a node's flags for the blocks of large files.
type blockSettings struct {
	share      bool
	scrubEvery time.Duration
	scrubMiB   uint32
}

func (s *blockSettings) addFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&s.share, "allow-block-sharing", false, "let the tenants whose policies name one domain share the blocks of large files")
	flags.DurationVar(&s.scrubEvery, "scrub-every", 7*24*time.Hour, "the rest between two readings of all large files, which find damage (0: only when asked)")
	flags.Uint32Var(&s.scrubMiB, "scrub-mib", 16, "the most MiB that a scrub reads in a second (0: no limit)")
}

func (s *blockSettings) options() (repo.BlockOptions, error) {
	if s.scrubEvery != 0 && s.scrubEvery < time.Second {
		return repo.BlockOptions{}, errors.New("--scrub-every takes a time of a second or more, such as 168h, or 0")
	}
	return repo.BlockOptions{Share: s.share, ScrubRate: int64(s.scrubMiB) << 20}, nil
}
