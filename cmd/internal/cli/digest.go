package cli

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
)

// A digest tells what some content is, without the server's help.
type digest struct {
	sha256, blob string
	size         int64
}

// A hasher makes the digest of the size bytes that are written to it.
type hasher struct {
	io.Writer
	sha256, blob hash.Hash
	size         int64
}

func newHasher(size int64) hasher {
	h := hasher{sha256: sha256.New(), blob: sha1.New(), size: size}
	_, _ = fmt.Fprintf(h.blob, "blob %d\x00", size) // as git begins a file
	h.Writer = io.MultiWriter(h.sha256, h.blob)
	return h
}

func (h hasher) digest() digest {
	return digest{hex.EncodeToString(h.sha256.Sum(nil)), hex.EncodeToString(h.blob.Sum(nil)), h.size}
}

func digestOf(content []byte) digest {
	h := newHasher(int64(len(content)))
	_, _ = h.Write(content) // hashes never fail
	return h.digest()
}

// is reports whether a version has this content. That of a file in LFS is the id of its pointer.
func (d digest) is(version string) bool {
	return version == d.blob ||
		version == digestOf(fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", d.sha256, d.size)).blob
}

// digestFile reads a file that was seen as info. It fails if the file has changed since.
func digestFile(ctx context.Context, name string, info fs.FileInfo, progress io.Writer) (digest, error) {
	f, err := os.Open(name)
	if err != nil {
		return digest{}, err
	}
	defer f.Close()
	defer context.AfterFunc(ctx, func() { _ = f.Close() })()
	h := newHasher(info.Size())
	n, err := io.Copy(io.MultiWriter(h, progress), f)
	switch {
	case ctx.Err() != nil:
		return digest{}, ctx.Err()
	case err != nil:
		return digest{}, err
	case n != info.Size():
		return digest{}, errChanging(name)
	}
	return h.digest(), checkUnchanged(name, info)
}

func errChanging(name string) error {
	return conflict("%s changed while it was being read. Try again when nothing is writing to it.", name)
}

func checkUnchanged(name string, before fs.FileInfo) error {
	if now, err := os.Stat(name); err != nil || !sameState(before, now) {
		return errChanging(name)
	}
	return nil
}

func sameState(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}
