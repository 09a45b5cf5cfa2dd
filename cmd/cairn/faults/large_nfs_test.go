//go:build nfs

package faults

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNFSLargeFiles(t *testing.T) {
	inLab(t, nil, func() {
		r := startUnsupervised(t, 2)
		r.trackBin()
		ana := r.users["ana"]
		// counting returns the round trips of a node for all but the bytes themselves.
		counting := func(what string, node int, do func()) (total int) {
			before, ops := countRPCs(t, r.nodes[node].mount()), map[string]int{}
			do()
			for op, sent := range countRPCs(t, r.nodes[node].mount()).sent {
				if n := sent - before.sent[op]; n > 0 {
					if ops[op] = n; op != "READ" && op != "WRITE" {
						total += n
					}
				}
			}
			t.Logf("%s: %d round trips beside reads and writes: %v", what, total, ops)
			return total
		}
		// The other node has looked for the store before it existed.
		upload := ana.Post(r.repo.Path+"/uploads", `{"size":2000000}`).Want(t, http.StatusCreated).Field(t, "id")
		ana.On(1).Put(r.repo.Path+"/uploads/"+upload+"?offset=0", largeContent(8, 2_000_000)).Want(t, http.StatusOK)
		for i, size := range []int{300_000, 300_000, 10_000, 40 << 20} {
			content := largeContent(byte(i), size)
			object := fmt.Sprintf("/git/%s/info/lfs/objects/%x", repoFolder, sha256.Sum256(content))
			ana.On(1).Get(object).Want(t, http.StatusNotFound)
			assert.Less(t, counting(fmt.Sprint("upload of ", size), 0, func() { ana.Put(object, content).Want(t, http.StatusOK) }), 400)
			counting(fmt.Sprint("download of ", size), 1, func() {
				require.True(t, bytes.Equal(content, ana.On(1).Get(object).Want(t, http.StatusOK).Body))
			})
		}

		// Each node finds the blocks of the version that the other has just stored.
		content := largeContent(9, 8<<20)
		for version := range 4 {
			content[version<<20]++
			before := countRPCs(t, r.nodes[version%2].mount()).sent["WRITE"]
			ana.On(version).Put(r.repo.File(fmt.Sprint(version, ".bin")), content).Want(t, http.StatusCreated)
			writes := countRPCs(t, r.nodes[version%2].mount()).sent["WRITE"] - before
			assert.Equal(t, version == 0, writes > 32, "version %d took %d writes", version, writes)
		}
	})
}
