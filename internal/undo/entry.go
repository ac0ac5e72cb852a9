package undo

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Entry is a saved file, symlink or folder.
type Entry struct {
	Path    string // absolute
	Mode    fs.FileMode
	ModTime time.Time
	Size    int64  // of a file
	Link    string // a symlink's target

	shared int64 // the number of the file that shares the content, or 0 if that is in the pack
	offset int64
	sum    uint32
}

// entryFormat is not JSON, which cannot hold a name that is not UTF-8.
const entryFormat = "%q %q %o %d %d %d %d %d %x\n"

// ErrDamaged means that a save is no longer what was written.
var ErrDamaged = errors.New("the save is damaged")

// readEntry describes what is at a path now.
func readEntry(path string) (e Entry, err error) {
	info, err := os.Lstat(path)
	if err != nil {
		return e, err
	}
	e = Entry{Path: path, Mode: info.Mode(), ModTime: info.ModTime()}
	if e.Mode.IsRegular() {
		e.Size = info.Size()
	} else if e.IsLink() {
		e.Link, err = os.Readlink(path)
	}
	return e, err
}

// IsLink reports whether the entry is a symlink.
func (e Entry) IsLink() bool { return e.Mode&fs.ModeSymlink != 0 }

// savable leaves out devices, pipes and sockets, which have no content to lose.
func savable(mode fs.FileMode) bool { return mode.Type()&^(fs.ModeDir|fs.ModeSymlink) == 0 }

func byPath(a, b Entry) int { return strings.Compare(a.Path, b.Path) }

// formatEntries ends with a checksum, so that a list cut short by a power failure is not taken for whole.
func formatEntries(entries []Entry) (data []byte) {
	for _, e := range entries {
		data = fmt.Appendf(data, entryFormat, e.Path, e.Link, uint32(e.Mode), e.ModTime.Unix(), e.ModTime.Nanosecond(), e.Size, e.shared, e.offset, e.sum)
	}
	return fmt.Appendf(data, "%08x", crc32.ChecksumIEEE(data))
}

func parseEntries(data string) (entries []Entry, err error) {
	end := strings.LastIndexByte(data, '\n') + 1
	if data[end:] != fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(data[:end]))) {
		return nil, ErrDamaged
	}
	for line := range strings.Lines(data[:end]) {
		var e Entry
		var seconds, nanos int64
		_, err := fmt.Sscanf(line, entryFormat, &e.Path, &e.Link, &e.Mode, &seconds, &nanos, &e.Size, &e.shared, &e.offset, &e.sum)
		if err != nil || !filepath.IsAbs(e.Path) || !savable(e.Mode) {
			return nil, ErrDamaged
		}
		e.ModTime = time.Unix(seconds, nanos)
		entries = append(entries, e)
	}
	return entries, nil
}

// Entries lists what the save holds by path, so that a folder comes before what is in it.
func (s Save) Entries() ([]Entry, error) {
	data, err := os.ReadFile(filepath.Join(s.dir, entriesFile))
	if err != nil {
		return nil, err
	}
	return parseEntries(string(data))
}

// WriteContent writes the content of one of the save's files. If it gives ErrDamaged, what it wrote is
// not that content.
func (s Save) WriteContent(w io.Writer, e Entry) error {
	name := packFile
	if e.shared != 0 {
		name = strconv.FormatInt(e.shared, 10)
	}
	file, err := os.Open(filepath.Join(s.dir, name))
	if err != nil {
		return err
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	n, err := io.Copy(io.MultiWriter(w, sum), io.NewSectionReader(file, e.offset, e.Size))
	if err == nil && (n != e.Size || e.shared == 0 && sum.Sum32() != e.sum) {
		return ErrDamaged
	}
	return err
}
