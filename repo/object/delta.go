package object

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
)

func deltaResultSize(delta io.ByteReader) (int64, error) {
	if _, err := binary.ReadUvarint(delta); err != nil {
		return 0, err
	}
	size, err := binary.ReadUvarint(delta)
	if err == nil && size > maxInMemory {
		err = fmt.Errorf("a delta's result of %d bytes is too large to hold", size)
	}
	return int64(size), err
}

// sharedEnds returns how many bytes a and b have in common at their start, and
// how many more at their end.
func sharedEnds(a, b []byte) (head, tail int) {
	const stride = 64
	most := min(len(a), len(b))
	for head+stride <= most && bytes.Equal(a[head:head+stride], b[head:head+stride]) {
		head += stride
	}
	for head < most && a[head] == b[head] {
		head++
	}
	most -= head
	for tail+stride <= most && bytes.Equal(a[len(a)-tail-stride:len(a)-tail], b[len(b)-tail-stride:len(b)-tail]) {
		tail += stride
	}
	for tail < most && a[len(a)-tail-1] == b[len(b)-tail-1] {
		tail++
	}
	return head, tail
}

// splice returns a delta that keeps both ends of base and replaces its middle.
// That is what a save does to a tree, and it needs no search for matches.
func splice(base, result []byte) []byte {
	head, tail := sharedEnds(base, result)
	middle := result[head : len(result)-tail]
	delta := make([]byte, 0, len(middle)+len(middle)/127+32)
	delta = binary.AppendUvarint(delta, uint64(len(base)))
	delta = binary.AppendUvarint(delta, uint64(len(result)))
	delta = appendCopy(delta, 0, head)
	for len(middle) > 0 {
		n := min(len(middle), 127)
		delta, middle = append(append(delta, byte(n)), middle[:n]...), middle[n:]
	}
	return appendCopy(delta, len(base)-tail, tail)
}

func appendCopy(delta []byte, offset, length int) []byte {
	for length > 0 {
		n, op := min(length, 1<<24-1), len(delta)
		delta = append(delta, 0x80)
		for i, fields := 0, uint64(offset)|uint64(n)<<32; i < 7; i, fields = i+1, fields>>8 {
			if byte(fields) != 0 {
				delta[op] |= 1 << i
				delta = append(delta, byte(fields))
			}
		}
		offset, length = offset+n, length-n
	}
	return delta
}
