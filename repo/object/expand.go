package object

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

// A delta is applied in memory if its result and its first base have up to this many bytes. Cairn makes none of larger files.
const maxPatchedInMemory = 16 << 20

// SpoolIn names a folder on local disk in which large deltas are applied, in place of the system's temporary one.
func (c *Cache) SpoolIn(folder string) { c.spool.Store(folder) }

// Spooled returns a file that has no name, and holds what fill writes.
func (c *Cache) Spooled(fill func(io.Writer) error) (*os.File, error) {
	folder, _ := c.spool.Load().(string)
	f, err := os.CreateTemp(folder, "delta-")
	if err != nil {
		return nil, fmt.Errorf("apply a delta: %v", err) //nolint:errorlint // a missing folder must not pass for a pack that has gone
	}
	out := bufio.NewWriterSize(struct{ io.Writer }{f}, streamBuffer) // with the file's ReadFrom, it would buffer nothing
	if err = os.Remove(f.Name()); err == nil {
		err = fill(out)
	}
	if err == nil {
		err = out.Flush()
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// chain returns the entries that make an object: a whole one, and then the deltas in the order in which they apply.
func (p *pack) chain(e entry) ([]entry, error) {
	chain := []entry{e}
	for e.kind.IsDelta() {
		if len(chain) > maxDeltaChain {
			return nil, p.errLoop()
		}
		at, err := p.baseOf(e)
		if err == nil {
			e, err = p.entryAt(at)
		}
		if err != nil {
			return nil, err
		}
		chain = append(chain, e)
	}
	slices.Reverse(chain)
	return chain, nil
}

// expand applies a chain from file to file, since a delta copies from anywhere in its base.
func (p *pack) expand(chain []entry) (result *os.File, err error) {
	for _, e := range chain {
		base := result
		result, err = p.data.cache.Spooled(func(out io.Writer) error {
			return p.inflate(e, func(in io.Reader) error {
				if base != nil {
					return patch(out, base, bufio.NewReader(in))
				}
				if _, err := io.CopyN(out, in, e.size); err != nil {
					return err
				}
				_, err := readExactly(in, 0)
				return err
			})
		})
		if base != nil {
			_ = base.Close() // it was only read
		}
		if err != nil {
			return nil, err
		}
	}
	return result, nil
}

// patch writes what a delta makes of a base.
func patch(out io.Writer, base io.ReaderAt, delta *bufio.Reader) error {
	left, err := deltaResultSize(delta)
	for err == nil && left > 0 {
		var from io.Reader
		var length int64
		if from, length, err = nextPiece(delta, base); err == nil && length > left {
			return errors.New("a delta is longer than it states")
		} else if err == nil {
			_, err = io.CopyN(out, from, length)
		}
		left -= length
	}
	if err == nil {
		_, err = readExactly(delta, 0)
	}
	return err
}

// nextPiece reads one instruction of a delta; see appendCopy.
func nextPiece(delta *bufio.Reader, base io.ReaderAt) (from io.Reader, length int64, err error) {
	op, err := delta.ReadByte()
	if err != nil || op&0x80 == 0 {
		return delta, int64(op), err
	}
	var fields [8]byte
	for i := 0; i < 7 && err == nil; i++ {
		if op&(1<<i) != 0 {
			fields[i], err = delta.ReadByte()
		}
	}
	if length = int64(binary.LittleEndian.Uint32(fields[4:])); length == 0 {
		length = 1 << 16
	}
	return io.NewSectionReader(base, int64(binary.LittleEndian.Uint32(fields[:4])), length), length, err
}
