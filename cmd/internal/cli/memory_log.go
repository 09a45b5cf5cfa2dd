package cli

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

// A folderLog is a file with the records of one local folder's entries: a line for each
// time that one was kept, of which the last counts. Commands take turns at it by a lock.
type folderLog struct {
	file string
	mu   sync.Mutex
	// lines has each record's JSON by its key, once the file has been read.
	lines map[string][]byte
}

func keyOf(local string) string {
	sum := sha256.Sum256([]byte(local))
	return hex.EncodeToString(sum[:16])
}

// logLine starts on a new line, so that one which a kill has cut short spoils no other.
func logLine(key string, data []byte) []byte { return append([]byte("\n"+key+" "), data...) }

func (l *folderLog) open(flags int) (*os.File, error) {
	f, err := os.OpenFile(l.file, os.O_RDWR|os.O_APPEND|flags, 0o600)
	if err == nil {
		_ = syscall.Flock(int(f.Fd()), syscall.LOCK_EX) // without locks, a record may be lost
	}
	return f, err
}

// load reads the log, less the records that are not wanted. If most of it is outdated, it writes it anew.
func (l *folderLog) load(wanted func(data []byte) bool) {
	l.lines = map[string][]byte{}
	f, err := l.open(0)
	if err != nil {
		return
	}
	defer f.Close()
	text, err := io.ReadAll(f)
	var count int
	for line := range bytes.SplitSeq(text, []byte("\n")) {
		if key, data, ok := bytes.Cut(line, []byte(" ")); ok {
			if count, l.lines[string(key)] = count+1, data; !wanted(data) {
				delete(l.lines, string(key))
			}
		}
	}
	if err != nil || count <= 2*len(l.lines) {
		return
	}
	var fresh []byte
	for key, data := range l.lines {
		fresh = append(fresh, logLine(key, data)...)
	}
	if len(fresh) == 0 {
		_ = os.Remove(l.file) // it is tried again
	} else if f.Truncate(0) == nil {
		_, _ = f.Write(fresh) // what is lost is unknown again
	}
}

func (l *folderLog) recall(local string) (r record) {
	l.mu.Lock()
	if l.lines == nil {
		l.load(func([]byte) bool { return true })
	}
	data := l.lines[keyOf(local)]
	l.mu.Unlock()
	if json.Unmarshal(data, &r) != nil {
		return record{}
	}
	return r
}

func (l *folderLog) keep(r record) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lines != nil {
		l.lines[keyOf(r.Local)] = data
	}
	f, err := l.open(os.O_CREATE)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(l.file), 0o700) == nil {
		f, err = l.open(os.O_CREATE)
	}
	if err != nil {
		return err
	}
	_, err = f.Write(logLine(keyOf(r.Local), data))
	return errors.Join(err, f.Close())
}
