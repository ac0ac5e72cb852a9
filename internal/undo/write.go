package undo

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"failproofai/internal/store"
	"failproofai/internal/text"
)

// minShared is the size from which it pays to share a file's content rather than copy it.
const minShared = 64 << 10

// Limits bound a save and the store.
type Limits struct {
	Copy  int64 // bytes that one save may copy
	Store int64 // bytes in all saves
	Age   time.Duration
}

// draft is a save being written.
type draft struct {
	Save
	risk   *Risk
	limits Limits
	pack   *bufio.Writer
	packed int64
	buffer []byte
}

// Keep saves what is at risk, and adds what it cannot save to the risk's gaps. about describes the call.
// Hooks that give the same key for the same files make one save. With an error, nothing was saved.
func (r *Risk) Keep(about Save, key string, limits Limits) (Save, error) {
	if r.Empty() {
		return Save{}, nil
	}
	about.Time, about.InGit = time.Now().UTC(), r.inGit
	key = cmp.Or(key, fmt.Sprint(about.Time.UnixNano(), "-", os.Getpid()))
	about.ID = text.Digest(key, string(formatEntries(r.files)))[:idLength]
	d := draft{Save: about, risk: r, limits: limits, buffer: make([]byte, minShared)}
	err := d.write()
	if err != nil {
		os.RemoveAll(d.dir)
		if twin, missing := Find(about.ID); missing == nil {
			return twin, nil
		}
		return Save{}, err
	}
	return d.Save, nil
}

// Rehearse adds to the gaps what Keep could not save if it had to copy everything.
func (r *Risk) Rehearse(limits Limits) {
	d := draft{risk: r, limits: limits}
	for _, e := range r.smallestFirst() {
		if err := d.room(e); err != nil {
			r.miss(e.Path, err)
		} else if d.Bytes += e.Size; !isGitObject(e) {
			d.packed += e.Size
		}
	}
}

// smallestFirst is the order in which a limit costs the fewest files.
func (r *Risk) smallestFirst() []Entry {
	return slices.SortedStableFunc(slices.Values(r.files), func(a, b Entry) int { return cmp.Compare(a.Size, b.Size) })
}

func (d *draft) write() error {
	root, err := store.MakeDir(folder, version)
	if err != nil {
		return err
	}
	if d.dir, err = os.MkdirTemp(root, draftPrefix); err != nil {
		return err
	}
	entries, err := d.writeContent()
	if err != nil || d.Files == 0 {
		return cmp.Or(err, os.RemoveAll(d.dir))
	}
	entries = append(entries, d.risk.folders...)
	slices.SortFunc(entries, byPath)
	d.Lacks = d.risk.Gaps()
	header, err := json.Marshal(d.Save, jsontext.AllowInvalidUTF8(true))
	manifest := formatEntries(entries)
	if err := cmp.Or(err,
		os.WriteFile(filepath.Join(d.dir, entriesFile), manifest, 0o600),
		os.WriteFile(filepath.Join(d.dir, headerFile), header, 0o600),
		os.Chtimes(d.dir, d.Time, d.Time), // Prune orders by it, and the system's own stamp is coarse
	); err != nil {
		return err
	}
	if _, err := Find(d.ID); err == nil {
		return os.ErrExist
	}
	whole := filepath.Join(root, fmt.Sprint(d.ID, ".", d.Bytes+int64(len(manifest))))
	if err = os.Rename(d.dir, whole); err == nil {
		d.dir = whole
	}
	return err
}

func (d *draft) writeContent() (entries []Entry, err error) {
	file, err := os.OpenFile(filepath.Join(d.dir, packFile), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	d.pack = bufio.NewWriterSize(file, 4*minShared)
	for _, e := range d.risk.smallestFirst() {
		err := d.add(&e)
		if _, broken := d.pack.Write(nil); broken != nil {
			return nil, broken
		} else if err != nil {
			d.risk.miss(e.Path, err)
			continue
		}
		entries = append(entries, e)
		d.Files++
		d.Bytes += e.Size
	}
	return entries, cmp.Or(d.pack.Flush(), file.Close())
}

var errStoreLimit = errors.New("more than the store holds")

func (d *draft) room(e Entry) error {
	switch {
	case d.Bytes+e.Size > d.limits.Store:
		return errStoreLimit
	case d.packed+e.Size > d.limits.Copy:
		return fmt.Errorf("more than %s to copy", Size(d.limits.Copy))
	}
	return nil
}

func (d *draft) add(e *Entry) error {
	if e.IsLink() {
		return nil
	}
	if past(d.risk.deadline) {
		return errLate
	}
	full := d.room(*e)
	if e.Size >= minShared && !errors.Is(full, errStoreLimit) {
		name := filepath.Join(d.dir, strconv.Itoa(d.Files+1))
		if clone(e.Path, name) == nil || isGitObject(*e) && os.Link(e.Path, name) == nil {
			e.shared = int64(d.Files + 1)
			return nil
		}
	}
	if full != nil {
		return full
	}
	sum := crc32.NewIEEE()
	n, err := readFile(io.MultiWriter(d.pack, sum), *e, d.buffer, d.risk.deadline)
	e.offset, e.Size, e.sum = d.packed, n, sum.Sum32()
	d.packed += n
	return err
}

// isGitObject picks the only files that are safe to hard-link. Any other could still be written to, since
// the command may be refused, fail, or write before it deletes.
func isGitObject(e Entry) bool {
	return e.Mode.Perm()&0o222 == 0 && strings.Contains(filepath.ToSlash(e.Path), "/.git/objects/")
}

// readFile writes a file's content, up to the size it was found with, unless the deadline comes first.
func readFile(w io.Writer, e Entry, buffer []byte, deadline time.Time) (n int64, err error) {
	file, err := os.Open(e.Path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	for n < e.Size {
		if past(deadline) {
			return n, errLate
		}
		step, err := io.CopyBuffer(w, io.LimitReader(file, min(e.Size-n, 4<<20)), buffer)
		if n += step; err != nil || step == 0 {
			return n, err
		}
	}
	return n, nil
}
