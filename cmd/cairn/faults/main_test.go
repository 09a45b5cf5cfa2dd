// Package faults tests that real nodes keep Cairn's promises while faults
// strike. docs/faults.md says how to run it.
package faults

import (
	"cmp"
	"flag"
	"hash/fnv"
	"log"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/cairnrepo/cairn/cmd/internal/nodeproc"
	"github.com/cairnrepo/cairn/cmd/internal/testcluster"
)

var (
	long = os.Getenv("CAIRN_FAULTS") == "long"
	seed uint64
)

func TestMain(m *testing.M) {
	flag.Parse()
	if form := os.Getenv("CAIRN_FAULTS"); form != "" && form != "short" && !long {
		log.Fatalf("CAIRN_FAULTS is %q, and must be short or long", form)
	}
	var err error
	if seed, err = strconv.ParseUint(cmp.Or(os.Getenv("CAIRN_SEED"), strconv.Itoa(byForm(1, rand.Int()))), 10, 64); err != nil {
		log.Fatalf("CAIRN_SEED must be a number: %v", err)
	}
	log.Printf("CAIRN_SEED=%d", seed)
	testcluster.Main(m)
}

func byForm[T any](inShort, inLong T) T {
	if long {
		return inLong
	}
	return inShort
}

// random returns a source that depends only on the seed and the name.
func random(name string) *rand.Rand {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name))
	return rand.New(rand.NewPCG(seed, hash.Sum64()))
}

// faultBinary does not heed CAIRN_BIN, which names a build without the hooks.
func faultBinary() (string, error) {
	if binary := os.Getenv("CAIRN_FAULT_BIN"); binary != "" {
		return binary, nil
	}
	return nodeproc.Build("-tags", "faults")
}
