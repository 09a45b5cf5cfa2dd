// Package wire speaks git's smart protocol: the listings of refs, the commands
// and report of a push, and the request that fetches a whole repository. It
// leaves the negotiation of a fetch, and all that is inside a pack, to stock git.
package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
)

// The two services of a git server.
const (
	UploadPack  = "git-upload-pack"
	ReceivePack = "git-receive-pack"
)

const (
	flush      = "0000"
	lengthSize = len(flush)
	maxPacket  = 65520
	agent      = "agent=cairn"
)

// The channels of a side band.
const (
	dataBand = iota + 1
	progressBand
	errorBand
)

// ErrMalformed means that the other side does not speak git's protocol.
var ErrMalformed = errors.New("not git's protocol")

func appendLine(b []byte, line string) []byte {
	return fmt.Appendf(b, "%04x%s\n", lengthSize+len(line)+1, line)
}

func appendBand(b []byte, band byte, data []byte) []byte {
	for part := range slices.Chunk(data, maxPacket-lengthSize-1) {
		b = append(fmt.Appendf(b, "%04x%c", lengthSize+1+len(part), band), part...)
	}
	return b
}

// reader reads packets, and no byte beyond the one that it returns.
type reader struct {
	from   io.Reader
	buffer []byte
}

// packet returns the next packet's content, which lasts until the next call. It
// is nil for a flush, and empty for a delimiter. The end of input is never clean.
func (r *reader) packet() ([]byte, error) {
	head, err := r.read(lengthSize)
	if err != nil {
		return nil, err
	}
	switch length, err := strconv.ParseUint(string(head), 16, 16); {
	case err != nil || length == 2 || length == 3 || length > maxPacket:
		return nil, ErrMalformed
	case length == 0:
		return nil, nil
	default:
		return r.read(max(int(length)-lengthSize, 0))
	}
}

func (r *reader) read(n int) ([]byte, error) {
	r.buffer = slices.Grow(r.buffer[:0], n)[:n]
	_, err := io.ReadFull(r.from, r.buffer)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return r.buffer, err
}

// lines calls visit with each line up to the next flush.
func (r *reader) lines(visit func(line string) error) error {
	for {
		packet, err := r.packet()
		if packet == nil || err != nil {
			return err
		}
		if err := visit(string(bytes.TrimSuffix(packet, []byte("\n")))); err != nil {
			return err
		}
	}
}
