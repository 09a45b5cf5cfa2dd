package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cairnrepo/cairn/repo"
)

// mountPatience is how long the git directory may take to open before its mount counts as hung.
const mountPatience = 20 * time.Second

func doctorCommand() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check that this host is fit to run a node",
		Long: "Check the mount, ownership, locking between nodes, the mesh or NATS, git and the cache, and say\n" +
			"what to do. Run it on each host, as the user and with the flags and environment of cairn serve.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			d := &doctor{settings: &s, out: cmd.OutOrStdout()}
			return d.examine(cmd.Context())
		},
	}
	s.addNodeFlags(cmd.Flags())
	return cmd
}

// doctor prints findings as it makes them, and counts the failures.
type doctor struct {
	*settings
	out      io.Writer
	failures int
}

// finding is one line of the doctor's output, begun.
type finding struct {
	doctor      *doctor
	topic, text string
}

func (d *doctor) found(topic, format string, args ...any) finding {
	return finding{d, topic, strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "; ")}
}

func (f finding) print(verdict, fix string) {
	_, _ = fmt.Fprintf(f.doctor.out, "%-4s  %-9s  %s\n", verdict, f.topic, f.text)
	if fix != "" {
		_, _ = fmt.Fprintf(f.doctor.out, "%17s%s\n", "", fix)
	}
}

func (f finding) ok()             { f.print("ok", "") }
func (f finding) warn(fix string) { f.print("warn", fix) }

func (f finding) fail(fix string) {
	f.doctor.failures++
	f.print("FAIL", fix)
}

func (d *doctor) examine(ctx context.Context) error {
	d.checkFlags()
	dir, err := d.openDirectory(ctx)
	if err != nil {
		return err
	}
	clusterID := d.clusterID
	if dir != nil {
		defer dir.Close()
		clusterID = dir.ClusterID()
		d.checkOwners(ctx)
		d.checkNodes(ctx, dir)
	}
	d.checkNATS(clusterID)
	d.checkGit(ctx)
	d.checkCache(clusterID)
	if d.failures > 0 {
		return fmt.Errorf("%s failed", count(d.failures, "check", "checks"))
	}
	return context.Cause(ctx)
}

func (d *doctor) checkFlags() {
	_, logErr := d.logger()
	_, proxyErr := d.proxies()
	_, urlErr := d.public()
	if err := errors.Join(logErr, proxyErr, urlErr, repo.CheckName("cell", d.cell)); err != nil {
		d.found("flags", "%v", err).fail("Correct the flag, or its CAIRN_ variable: cairn serve would not start.")
	}
}

// openDirectory returns nil if the git directory cannot be used, and an error if its mount hangs.
func (d *doctor) openDirectory(ctx context.Context) (*repo.Directory, error) {
	opened := make(chan *repo.Directory, 1)
	go func() { opened <- d.checkDirectory() }()
	select {
	case dir := <-opened:
		return dir, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-time.After(mountPatience):
		return nil, fmt.Errorf("%s has not answered for %s: check the file server, and the network to it", d.gitDir, mountPatience)
	}
}

func (d *doctor) checkGit(ctx context.Context) {
	version, err := exec.CommandContext(ctx, "git", "version").Output()
	if err != nil {
		d.found("git", "%v", err).warn("Install git on the PATH. Saves and reads work without it, but old packs stay larger than they need be.")
		return
	}
	d.found("git", "%s", strings.TrimSpace(string(version))).ok()
}
