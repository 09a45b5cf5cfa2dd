package repo

import (
	"errors"
	"fmt"
	"time"

	"github.com/cairnrepo/cairn/repo/disk"
	"github.com/cairnrepo/cairn/repo/object"
)

// The kinds of failure that a caller can act on. Only after ErrOutcomeUnknown
// may something have been written.
var (
	ErrInvalid        = errors.New("invalid input")
	ErrNotFound       = errors.New("not found")
	ErrForbidden      = errors.New("not allowed")
	ErrExists         = errors.New("name is taken")
	ErrWrongType      = errors.New("wrong type")
	ErrConflict       = errors.New("conflict")
	ErrStale          = errors.New("version does not match")
	ErrNeedsVersion   = errors.New("version required")
	ErrLocked         = errors.New("locked")
	ErrTooLarge       = errors.New("too large")
	ErrBusy           = errors.New("busy")
	ErrDiskFull       = errors.New("disk full")
	ErrUnavailable    = errors.New("storage unavailable")
	ErrOutcomeUnknown = errors.New("outcome unknown")
	ErrDamaged        = object.ErrDamaged
)

// Error is a failure with a text that is fit to show to the caller.
type Error struct {
	Kind  error
	Text  string
	Cause error // for the log only: it may name the server's paths
}

func (e *Error) Error() string { return e.Text }
func (e *Error) Unwrap() error { return e.Kind }

// Errorf returns an Error of a kind.
func Errorf(kind error, format string, args ...any) error {
	return &Error{Kind: kind, Text: fmt.Sprintf(format, args...)}
}

// Explain returns err as an Error. Whatever is not one yet came from the storage.
func Explain(err error) *Error {
	if explained, ok := errors.AsType[*Error](err); ok {
		return explained
	}
	switch {
	case errors.Is(err, ErrLocked):
		return &Error{Kind: ErrLocked, Text: err.Error()}
	case disk.Full(err):
		return &Error{ErrDiskFull, "The disk is full, and nothing was saved. Ask an operator to make room.", err}
	case errors.Is(err, ErrDamaged), errors.Is(err, object.ErrMissing):
		return &Error{ErrDamaged, "Stored data is missing or damaged. If the repository is still being copied in, try again; otherwise tell an operator.", err}
	}
	return &Error{ErrUnavailable, fmt.Sprintf("The storage failed (%s). Try again shortly.", disk.Reason(err)), err}
}

// LockedError names the hold that refused a change.
type LockedError struct{ Hold Hold }

func (e *LockedError) Unwrap() error { return ErrLocked }

func (e *LockedError) Error() string {
	until := ""
	if !e.Hold.Expires.IsZero() {
		until = " until " + e.Hold.Expires.Format(time.RFC3339)
	}
	return fmt.Sprintf("%q is locked by %s%s. Ask them to release it.", e.Hold.Path, e.Hold.Owner, until)
}

func outcomeUnknown(cause error) error {
	return &Error{ErrOutcomeUnknown, "The storage failed or stalled part-way, so the change may or may not have been made. Read it back before you try again.", cause}
}
