package state

import (
	"os"
	"path/filepath"
	"time"

	"failproofai/internal/store"
)

// ExcuseLifetime is how long `failproofai allow` waits for the call to be tried again.
const ExcuseLifetime = 10 * time.Minute

// Excuse lets the next call with this fingerprint through.
func Excuse(fingerprint string) error {
	dir, err := store.MakeDir("state", "allow")
	if err != nil {
		return err
	}
	return store.WriteFile(filepath.Join(dir, filepath.Base(fingerprint)), nil, 0o600)
}

// UseExcuse spends a call's excuse, if it has one. Other hooks that were started for the same call,
// which share its key, are excused with it.
func UseExcuse(fingerprint, key string) bool {
	waiting := store.Path("state", "allow", fingerprint)
	spent := waiting + "." + key
	_ = os.Rename(waiting, spent)
	info, err := os.Stat(spent)
	return err == nil && time.Since(info.ModTime()) < ExcuseLifetime
}

// WasExcused reports whether a call with this fingerprint has spent an excuse that has not yet run out.
func WasExcused(fingerprint string) bool {
	dir := store.Path("state", "allow")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if matched, _ := filepath.Match(fingerprint+".*", entry.Name()); matched {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) < ExcuseLifetime {
				return true
			}
		}
	}
	return false
}
