package main

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
)

const floorNote = "The floor is a process of its own that gets Cairn's requests. For a read, an empty net/http handler writes the body " +
	"that Cairn gave, from memory and in one write. For a lock and for an unlock, it makes one pwrite and one fdatasync on an open file; " +
	"with a new file for each, it makes open, write, fsync, close and rename, and flushes the folder. For a save, it writes and " +
	"flushes three new files side by side (the request's body as a pack, an index and a ref), renames two, flushes their folder, " +
	"renames the third and flushes its folder, which is the least that leaves stock git a commit in a pack."

// floor is Cairn's protocol with nothing behind it: what net/http and the disk achieve here.
type floor struct {
	*cairn
	url string
}

func (*floor) name() string { return floorName }

func (f *floor) urls(context.Context, int) ([]string, error) { return []string{f.url}, nil }

// onFloor runs a workload on a new floor, which has learnt no answer that Cairn has changed since.
func onFloor(run func(context.Context, *trial) error) func(context.Context, *trial) error {
	return func(ctx context.Context, t *trial) (err error) {
		measured := t.system.(*cairn)
		dir, err := os.MkdirTemp(t.scratch, "floor-")
		if err != nil {
			return err
		}
		self, err := os.Executable()
		if err != nil {
			return err
		}
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return err
		}
		defer listener.Close()
		socket, err := listener.File()
		if err != nil {
			return err
		}
		defer socket.Close()

		server := exec.CommandContext(ctx, self)
		server.Env = append(os.Environ(), floorOfVariable+"="+measured.nodes[0].URL)
		server.Dir, server.ExtraFiles, server.Stderr = dir, []*os.File{socket}, os.Stderr
		leash, err := server.StdinPipe()
		if err != nil {
			return err
		}
		if err := server.Start(); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, leash.Close(), server.Wait()) }()
		// If the server fails, its clients are then refused and do not wait.
		if err := errors.Join(listener.Close(), socket.Close()); err != nil {
			return err
		}
		t.note(floorNote)
		part := *t
		part.system = &floor{measured, "http://" + listener.Addr().String()}
		return run(ctx, &part)
	}
}

// floorLocks measures the least that is durable, and then the least that can be fenced, which is a rename.
func floorLocks(ctx context.Context, t *trial) error {
	if err := locks(ctx, t); err != nil {
		return err
	}
	figures, err := t.aside(ctx, t.system, func(ctx context.Context, t *trial) error {
		return cycle(ctx, t, 1, t.seed.files, func(c *client, f file) error {
			return t.system.lockAndUnlock(c, f.path+newFileSuffix)
		})
	})
	if err == nil {
		t.record(measure{Name: "p50 with a new file for each", Unit: "ms"}, figures[p50])
	}
	return err
}

func floorSaves(ctx context.Context, t *trial) error {
	return cycle(ctx, t, 1, spread(t.seed.files, filesEach), func(c *client, f file) error {
		return t.system.save(c, f.path, f.content, f.content)
	})
}
