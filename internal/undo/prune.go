package undo

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"failproofai/internal/store"
)

// draftLifetime is the age at which a draft is taken for that of a killed process.
const draftLifetime = time.Hour

// Prune removes saves that are too old, and the oldest of those that do not fit. The newest always stays.
// It opens no save, since the hook runs it.
func Prune(limits Limits) {
	root := store.Path(folder, version)
	dirs, _ := os.ReadDir(root)
	var saves []fs.FileInfo
	for _, dir := range dirs {
		switch info, err := dir.Info(); {
		case err != nil:
		case !strings.HasPrefix(dir.Name(), draftPrefix):
			saves = append(saves, info)
		case time.Since(info.ModTime()) > draftLifetime:
			os.RemoveAll(filepath.Join(root, dir.Name()))
		}
	}
	slices.SortFunc(saves, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for i, save := range saves {
		_, digits, _ := strings.Cut(save.Name(), ".")
		size, _ := strconv.ParseInt(digits, 10, 64)
		if total += size; i > 0 && (total > limits.Store || time.Since(save.ModTime()) > limits.Age) {
			// As a draft it is never offered half removed.
			doomed := filepath.Join(root, draftPrefix+save.Name())
			_ = os.Rename(filepath.Join(root, save.Name()), doomed)
			os.RemoveAll(doomed)
		}
	}
}
