package custom

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"failproofai/internal/jsonfile"
	"failproofai/internal/store"
	"failproofai/internal/text"
	"failproofai/internal/trust"
)

const (
	// MaxFile is the size limit of a policy file, and of each file that it imports.
	MaxFile = 8 << 20

	maxEntry   = 128 << 20
	keepFor    = 7 * 24 * time.Hour
	retryAfter = time.Minute // a file that failed to load may only have been short of time
)

// Manifest is a policy file as it was last compiled and run.
type Manifest struct {
	Watched  map[string]string // the Stamp of each path on which it depends
	Digest   string            // of the file and all its imports
	Trusted  bool
	Policies []Declaration
	Warnings []string
	Error    string // why running it failed
	Varies   bool   // it consulted the host while loading, so it may declare other policies next time

	Bytecode  []byte `json:"-"`
	SourceMap []byte `json:"-"`
}

// Stamp changes when what is at a path does. Packages are many files, so they go by size and time.
func Stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	if info.Mode().IsRegular() && !InPackage(path) {
		content, _ := store.ReadFile(path, MaxFile)
		return trust.Digest(content)
	}
	return statStamp(info)
}

func statStamp(info os.FileInfo) string {
	return strconv.FormatInt(info.Size(), 10) + "@" + strconv.FormatInt(info.ModTime().UnixNano(), 10)
}

// InPackage reports whether a path is a node_modules folder or lies in one.
func InPackage(path string) bool {
	return strings.Contains(filepath.ToSlash(path)+"/", "/node_modules/")
}

// cachePath differs for each build of this program, since bytecode suits only the engine that made it.
func (s Source) cachePath() string {
	self, _ := os.Executable()
	info, err := os.Stat(self)
	if err != nil {
		return ""
	}
	return store.Path("cache", "policies", text.Digest(statStamp(info), s.Path, s.Root, strconv.FormatBool(s.Pure)))
}

// Cached is the file's manifest, or nil if there is none that still holds.
func (s Source) Cached() *Manifest {
	path := s.cachePath()
	data, _ := store.ReadFile(path, maxEntry)
	m := decode(data)
	if m == nil || m.Trusted != s.Trusted(m.Digest) {
		return nil
	}
	for watched, stamp := range m.Watched {
		if Stamp(watched) != stamp {
			return nil
		}
	}
	if m.Error != "" {
		if info, err := os.Stat(path); err != nil || time.Since(info.ModTime()).Abs() > retryAfter {
			return nil
		}
	}
	return m
}

// Save keeps a manifest, and drops old ones. Failure only costs time on the next call.
func (s Source) Save(m *Manifest) {
	path := s.cachePath()
	if store.WriteFile(path, encode(m), 0o600) != nil {
		return
	}
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepFor {
			_ = os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}

// An entry is a checksum, the manifest, the source map and the bytecode, with a NUL after all but the
// last. The checksum matters because the engine would crash on damaged bytecode.
var separator = []byte{0}

func encode(m *Manifest) []byte {
	header, _ := json.Marshal(m, jsonfile.Lenient)
	body := slices.Concat(header, separator, m.SourceMap, separator, m.Bytecode)
	return slices.Concat([]byte(trust.Digest(body)), separator, body)
}

func decode(data []byte) *Manifest {
	sum, body, _ := bytes.Cut(data, separator)
	parts := bytes.SplitN(body, separator, 3)
	if len(parts) != 3 || string(sum) != trust.Digest(body) {
		return nil
	}
	m := &Manifest{SourceMap: parts[1], Bytecode: parts[2]}
	if json.Unmarshal(parts[0], m) != nil {
		return nil
	}
	return m
}
