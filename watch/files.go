package watch

import (
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/fsnotify/fsnotify"
)

// fileWatcher signals changes that processes on this host make in folders of
// refs. It is only a shortcut: where it cannot watch, the poll still finds them.
type fileWatcher struct {
	log     *slog.Logger
	watcher *fsnotify.Watcher // nil if the system has none to give

	mu   sync.Mutex
	dirs map[string]chan struct{}
}

func watchFiles(log *slog.Logger) *fileWatcher {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		log.Warn("cannot watch files, so stock git's changes will take a few seconds to show", "error", err)
		return &fileWatcher{}
	}
	w := &fileWatcher{log: log, watcher: watcher, dirs: map[string]chan struct{}{}}
	go w.run()
	return w
}

func (w *fileWatcher) run() {
	for {
		select {
		case e, open := <-w.watcher.Events:
			if !open {
				return
			}
			if !strings.HasSuffix(e.Name, ".lock") {
				w.mu.Lock()
				signal(w.dirs[filepath.Dir(e.Name)])
				w.mu.Unlock()
			}
		case err, open := <-w.watcher.Errors: // events stop while it goes unread
			if open {
				w.log.Debug("missed changes of files, which the poll will find", "error", err)
			}
		}
	}
}

// replace moves a signal from one set of folders to another.
func (w *fileWatcher) replace(old, dirs []string, touched chan struct{}) {
	if w.watcher == nil || slices.Equal(old, dirs) {
		return
	}
	var dropped []string
	w.mu.Lock()
	for _, dir := range old {
		if w.dirs[dir] == touched {
			delete(w.dirs, dir)
			dropped = append(dropped, dir)
		}
	}
	for _, dir := range dirs {
		w.dirs[dir] = touched
	}
	w.mu.Unlock()
	for _, dir := range dropped {
		_ = w.watcher.Remove(dir) // it may be gone already
	}
	for _, dir := range dirs {
		_ = w.watcher.Add(dir) // the poll covers what cannot be watched
	}
}

func (w *fileWatcher) close() {
	if w.watcher != nil {
		_ = w.watcher.Close()
	}
}
