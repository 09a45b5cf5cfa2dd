package wire

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/cairnrepo/cairn/repo/object"
)

// MaxCommands is the number of refs that one push can change.
const MaxCommands = 50_000

const (
	maxCommand = 1024 // bytes, without the abilities
	maxReason  = 4096
)

// ErrTooManyCommands means that a push has over MaxCommands.
var ErrTooManyCommands = errors.New("too many commands")

// Command asks to move a ref from Old to New. Zero stands for no ref.
type Command struct {
	Name     string
	Old, New object.ID
}

// Push is what a client sends ahead of its pack.
type Push struct {
	Commands []Command
	Atomic   bool

	report, sideBand bool
}

// ReadPush reads up to the pack. With ErrTooManyCommands, the Push can still be answered.
func ReadPush(from io.Reader) (*Push, error) {
	p := &Push{}
	return p, (&reader{from: from}).lines(func(line string) error {
		// Where the client's history ends does not matter: the repository must have what lies beyond.
		if strings.HasPrefix(line, "shallow ") {
			return nil
		}
		line, rest, first := strings.Cut(line, "\x00")
		if abilities := strings.Fields(rest); first {
			p.Atomic = slices.Contains(abilities, "atomic")
			p.report, p.sideBand = slices.Contains(abilities, "report-status"), slices.Contains(abilities, "side-band-64k")
		}
		fields := strings.SplitN(line, " ", 3)
		if len(fields) != 3 || len(line) > maxCommand {
			return ErrMalformed
		}
		from, fromOK := object.ParseID(fields[0])
		to, toOK := object.ParseID(fields[1])
		switch {
		case !fromOK || !toOK:
			return ErrMalformed
		case len(p.Commands) == MaxCommands:
			return ErrTooManyCommands
		}
		p.Commands = append(p.Commands, Command{strings.Clone(fields[2]), from, to})
		return nil
	})
}

// HasPack reports whether a pack follows the commands.
func (p *Push) HasPack() bool {
	return slices.ContainsFunc(p.Commands, func(c Command) bool { return !c.New.IsZero() })
}

// KeepAlive returns bytes that say nothing, for a client that waits for its report.
func (p *Push) KeepAlive() []byte {
	if !p.sideBand {
		return nil
	}
	return []byte{'0', '0', '0', '5', dataBand}
}

// Report returns the answer to a push. Refusal gives the reason for which a command was refused, or "".
func (p *Push) Report(refusal func(command int) string) []byte {
	var report []byte
	if p.report {
		report = appendLine(report, "unpack ok")
		for i, c := range p.Commands {
			if reason := strings.Join(strings.Fields(refusal(i)), " "); reason == "" {
				report = appendLine(report, "ok "+c.Name)
			} else {
				report = appendLine(report, "ng "+c.Name+" "+strings.ToValidUTF8(reason[:min(len(reason), maxReason)], ""))
			}
		}
		report = append(report, flush...)
	}
	if !p.sideBand {
		return report
	}
	return append(appendBand(nil, dataBand, report), flush...)
}
