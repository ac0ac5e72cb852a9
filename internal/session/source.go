package session

import (
	"errors"
	"io/fs"
)

// Source is an agent whose transcripts can be read.
type Source interface {
	// Sessions lists the sessions on this machine, subagents included, without reading them. With an
	// error it still returns those that it found. An agent that was never used has none, and no error.
	Sessions() ([]Info, error)
	// Open prepares to read a listed session.
	Open(Info) Reader
}

// Reader adds to a session whatever is new since its last call, which had the same session. It holds
// nothing open between calls.
type Reader func(*Session) error

// ErrRewritten means that a Reader cannot go on from where it was: open the session again.
var ErrRewritten = errors.New("the transcript was rewritten")

// FileInfo begins the listing of a session that is one file.
func FileInfo(agent, id, path string, file fs.FileInfo) Info {
	return Info{Agent: agent, ID: id, Path: path, Modified: file.ModTime(), Size: file.Size()}
}

// Read reads a session once. watch may be nil: see Session.Watch.
func Read(source Source, info Info, watch func(*Session, *Entry)) (*Session, error) {
	s := &Session{Info: info}
	if watch != nil {
		s.Watch = func(e *Entry) { watch(s, e) }
	}
	return s, source.Open(info)(s)
}

// Peek completes a listing from the start of the transcript: its folder, title, branch and start.
func Peek(source Source, info Info) (Info, error) {
	s, err := Read(source, info, func(s *Session, e *Entry) {
		if e.Kind == Prompt || len(s.Entries) > 50 {
			s.Stop()
		}
	})
	return s.Info, err
}
