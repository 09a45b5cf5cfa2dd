package cli

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// partName returns a name for a file that is not whole yet. A put passes over those that a kill has left.
func partName() string { return ".cairn-" + rand.Text() + ".part" }

func isPart(name string) bool {
	return strings.HasPrefix(name, ".cairn-") && strings.HasSuffix(name, ".part")
}

// load reads a JSON file. One that is not there leaves into as it is.
func load(file string, into any) error {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s is damaged, so delete it: %w", file, err)
	}
	return nil
}

// store replaces a JSON file in one step. Only its owner can read it.
func store(file string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	part := filepath.Join(filepath.Dir(file), partName())
	if err = os.WriteFile(part, append(data, '\n'), 0o600); err == nil {
		err = os.Rename(part, file)
	}
	if err != nil {
		_ = os.Remove(part)
	}
	return err
}
