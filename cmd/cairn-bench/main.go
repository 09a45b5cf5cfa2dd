// Cairn-bench measures Cairn beside its peers, over HTTP, in one run and on one
// seed repository, and prints the figures and their ratios.
//
//	go run ./cmd/cairn-bench --help
//
// Cairn is the real binary with authentication, flushes and indexing on. Every
// answer is checked, and a save counts only if the system's own stock tools find
// its content in history afterwards. The exit status is 1 if Cairn failed a
// request or lost a save.
//
// The peers are Subversion behind Apache, Gitea, and a model of a JGit store.
// They are run by a script that --peers or CAIRN_PEERS names; see peer.go for
// what it must do. Without one, Cairn is measured alone. The floor, which
// floor.go describes, is what net/http and the disk achieve with no store behind them.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/cairnrepo/cairn/cmd/internal/nodeproc"
)

func main() {
	serveIfFloor()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	nodeproc.RemoveBuilds()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "cairn-bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	o, err := parseOptions(args, stderr)
	if err != nil {
		return err
	}
	b, err := newBench(ctx, o, log.New(stderr, "", log.Ltime))
	if err != nil {
		return err
	}
	defer b.close()
	if err := b.start(ctx); err != nil {
		return err
	}
	if err := b.measure(ctx); err != nil {
		return err
	}
	write := b.report.writeMarkdown
	if o.json {
		write = b.report.writeJSON
	}
	if err := write(stdout); err != nil {
		return err
	}
	return b.report.verdict()
}
