package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"strconv"
	"strings"
)

// A gitArchive is the path of a bare repository whose branch is main.
type gitArchive string

func (a gitArchive) tip(ctx context.Context) (string, error) {
	id, err := git(ctx, string(a), "rev-parse", "refs/heads/main")
	return string(bytes.TrimSpace(id)), err
}

func (a gitArchive) versionsSince(ctx context.Context, tip string) (map[version]bool, error) {
	log, err := git(ctx, string(a), "log", "-z", "--raw", "--no-abbrev", "--no-renames", "--format=", tip+"..refs/heads/main")
	if err != nil {
		return nil, err
	}
	// Each change is ":OLDMODE NEWMODE OLDID NEWID STATUS" and then its path.
	versions := map[version]bool{}
	for parts := strings.Split(string(log), "\x00"); len(parts) >= 2; parts = parts[2:] {
		fields := strings.Fields(parts[0])
		if len(fields) != 5 {
			return nil, fmt.Errorf("git log printed %q where a change was expected", parts[0])
		}
		versions[version{parts[1], fields[3]}] = true
	}
	return versions, nil
}

// digest is the id that git gives the content.
func (gitArchive) digest(content []byte) string {
	hash := sha1.New()
	hash.Write(fmt.Appendf(nil, "blob %d\x00", len(content)))
	hash.Write(content)
	return hex.EncodeToString(hash.Sum(nil))
}

// An svnArchive is the path of a Subversion repository.
type svnArchive string

func (a svnArchive) tip(ctx context.Context) (string, error) {
	revision, err := command(ctx, nil, "svnlook", "youngest", string(a))
	return string(bytes.TrimSpace(revision)), err
}

func (a svnArchive) versionsSince(ctx context.Context, tip string) (map[version]bool, error) {
	now, err := a.tip(ctx)
	if err != nil || now == tip {
		return nil, err
	}
	last, err := strconv.Atoi(tip)
	if err != nil {
		return nil, err
	}
	dump, err := command(ctx, nil, "svnadmin", "dump", "--quiet", "--incremental", "--deltas",
		fmt.Sprintf("--revision=%d:%s", last+1, now), string(a))
	if err != nil {
		return nil, err
	}
	return parseDump(dump)
}

func (svnArchive) digest(content []byte) string {
	sum := sha1.Sum(content)
	return hex.EncodeToString(sum[:])
}

// parseDump reads Subversion's dump format: blocks of headers, each followed by
// as many bytes as its Content-length says.
func parseDump(dump []byte) (map[version]bool, error) {
	versions := map[version]bool{}
	reader := textproto.NewReader(bufio.NewReader(bytes.NewReader(dump)))
	for {
		header, err := reader.ReadMIMEHeader()
		if errors.Is(err, io.EOF) {
			return versions, nil
		}
		if length := header.Get("Content-length"); err == nil && length != "" {
			var n int
			if n, err = strconv.Atoi(length); err == nil {
				_, err = reader.R.Discard(n)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("read Subversion's dump: %w", err)
		}
		if digest := header.Get("Text-content-sha1"); digest != "" {
			versions[version{header.Get("Node-path"), digest}] = true
		}
	}
}
