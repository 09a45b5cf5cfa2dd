package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/web/client"
)

// Exit is a failure that has been reported. It is the status to exit with.
type Exit int

func (e Exit) Error() string { return fmt.Sprint("exit status ", int(e)) }

const (
	exitFailed Exit = iota + 1
	exitUsage
	exitDenied
	exitNotFound
	exitConflict
	exitLocked
	exitUnavailable
	exitUnknown
	exitInterrupted Exit = 130
)

// A failure is the command line's own refusal.
type failure struct {
	exit   Exit
	Code   string `json:"code"`
	Detail string `json:"detail"`
	// Files are those that stand in the way.
	Files []outcome `json:"files,omitempty"`
}

func (f *failure) Error() string { return f.Detail }

func usage(format string, args ...any) error {
	return &failure{exit: exitUsage, Code: "usage", Detail: fmt.Sprintf(format, args...)}
}

func conflict(format string, args ...any) *failure {
	return &failure{exit: exitConflict, Code: "conflict", Detail: fmt.Sprintf(format, args...)}
}

func signedOut(format string, args ...any) error {
	return &failure{exit: exitDenied, Code: client.Unauthenticated, Detail: fmt.Sprintf(format, args...)}
}

func (a *app) misused(cmd *cobra.Command, err error) error {
	return a.conclude(usage("%v. Usage: %s", err, cmd.UseLine()))
}

var statusExits = map[int]Exit{
	http.StatusBadRequest: exitUsage, http.StatusUnauthorized: exitDenied, http.StatusForbidden: exitDenied,
	http.StatusNotFound: exitNotFound, http.StatusGone: exitNotFound,
	http.StatusConflict: exitConflict, http.StatusPreconditionFailed: exitConflict, http.StatusPreconditionRequired: exitConflict,
	http.StatusLocked: exitLocked, http.StatusTooManyRequests: exitUnavailable, http.StatusServiceUnavailable: exitUnavailable,
}

var codeExits = map[string]Exit{
	client.Invalid: exitUsage, client.Unreachable: exitUnavailable, client.OutcomeUnknown: exitUnknown, client.Unexpected: exitFailed,
}

// conclude is the one place where an error is printed and becomes an exit status.
func (a *app) conclude(err error) error {
	if err == nil {
		return nil
	}
	f := &failure{exit: exitFailed, Code: "failed", Detail: err.Error()}
	var report any = f
	if own, ok := errors.AsType[*failure](err); ok {
		*f = *own
	} else if refused, ok := errors.AsType[*client.Error](err); ok {
		if exit, ok := codeExits[refused.Code]; ok {
			f.exit = exit
		} else if exit, ok := statusExits[refused.Status]; ok {
			f.exit = exit
		}
		if refused.Code == client.Unauthenticated && a.client != nil && givenToken() != "" {
			f.Detail = "CAIRN_TOKEN was refused. " + f.Detail
		} else if refused.Code == client.Unauthenticated && a.client != nil {
			f.Detail = fmt.Sprintf("The token does not work any more. Run: cairn login %s", a.client.Address())
		}
		whole := *refused
		whole.Detail, report = f.Detail, &whole
	} else if errors.Is(err, context.Canceled) {
		f.exit, f.Code, f.Detail = exitInterrupted, "interrupted", "Interrupted."
	} else if errors.Is(err, fs.ErrNotExist) {
		f.exit, f.Code = exitNotFound, client.NotFound
	}
	if a.json {
		writeJSON(os.Stderr, map[string]any{"error": report})
		return f.exit
	}
	for _, file := range f.Files {
		a.notice("%s: %s", file.Local, file.Why)
	}
	a.notice("%s", strings.TrimSpace(f.Detail))
	return f.exit
}
