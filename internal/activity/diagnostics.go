package activity

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"failproofai/internal/secret"
	"failproofai/internal/store"
	"failproofai/internal/text"
)

const (
	diagnosticsSize = 512 << 10
	maxDiagnostic   = 4000
)

// Diagnose adds a line to hook.log, with secrets masked. One older file is kept. It never fails.
func Diagnose(format string, args ...any) {
	unlock, err := store.Lock("diagnostics", time.Second)
	if err != nil {
		return
	}
	defer unlock()
	path := store.Path("hook.log")
	if info, err := os.Stat(path); err == nil && info.Size() > diagnosticsSize {
		_ = os.Rename(path, filepath.Join(filepath.Dir(path), "hook.log.1"))
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	message := text.Shorten(secret.Mask(fmt.Sprintf(format, args...)), maxDiagnostic)
	_, _ = fmt.Fprintln(file, time.Now().UTC().Format(TimeLayout), text.Printable(message))
}
