package secret

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Document is the strings of a JSON value, decoded and laid out as one text. A key that spans an array of
// lines, or a token that only its member's name gives away, is then found like any other.
type Document struct {
	raw    jsontext.Value
	text   string
	fields []field
}

// field is one string: where it is in the JSON, and where in the text.
type field struct {
	rawStart, rawEnd int
	start, end       int
	// structural marks names and type tags. An agent rejects output in which those have changed.
	structural bool
}

// ParseJSON lays out a value for scanning.
func ParseJSON(raw jsontext.Value) (*Document, error) {
	d := &Document{raw: raw}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(raw), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	text, name := make([]byte, 0, len(raw)), ""
	for {
		if decoder.PeekKind() != '"' {
			if _, err := decoder.ReadToken(); errors.Is(err, io.EOF) {
				d.text = string(text)
				return d, nil
			} else if err != nil {
				return nil, err
			}
			continue
		}
		quoted, err := decoder.ReadValue()
		if err != nil {
			return nil, err
		}
		f := field{rawEnd: int(decoder.InputOffset()), start: len(text)}
		text, _ = jsontext.AppendUnquote(text, quoted) // its only complaint is of half a character, which it replaces
		f.rawStart, f.end = f.rawEnd-len(quoted), len(text)
		switch parent, n := decoder.StackIndex(decoder.StackDepth()); {
		case parent == '{' && n%2 == 1:
			name, f.structural = string(text[f.start:]), true
			text = append(text, ':')
		case (name == "base64" || name == "data" || name == "blob") && isMedia(text[f.start:]):
			text = text[:f.start]
			continue
		default:
			f.structural = parent == '{' && (name == "type" || name == "mode" || name == "mimeType")
		}
		text, d.fields = append(text, '\n'), append(d.fields, f)
	}
}

// isMedia recognises an encoded image or PDF, which one mask would ruin.
func isMedia(encoded []byte) bool {
	start := string(encoded[:min(len(encoded), 8)])
	for _, magic := range []string{"iVBORw0K", "/9j/", "R0lGOD", "UklGR", "JVBERi0"} {
		if strings.HasPrefix(start, magic) {
			return !bytes.ContainsAny(encoded, " \n")
		}
	}
	return false
}

// Mask returns the value with a scanner's findings masked and every other byte as it was, or nil if there
// are none.
func (d *Document) Mask(s *Scanner) (masked jsontext.Value, applied []Finding) {
	found, done := s.Find(d.text), 0
	for _, f := range d.fields {
		for len(found) > 0 && found[0].End <= f.start {
			found = found[1:]
		}
		var inside []Finding
		for _, part := range found {
			if part.Start >= f.end {
				break
			}
			if f.structural && (part.source == fromPattern || part.Start < f.start || part.End > f.end) || f.start == f.end {
				continue
			}
			if len(applied) == 0 || applied[len(applied)-1] != part {
				applied = append(applied, part)
			}
			part.Start, part.End = max(part.Start, f.start)-f.start, min(part.End, f.end)-f.start
			inside = append(inside, part)
		}
		if inside == nil {
			continue
		}
		if masked == nil {
			masked = make([]byte, 0, len(d.raw)+1024)
		}
		masked, _ = jsontext.AppendQuote(append(masked, d.raw[done:f.rawStart]...), Replace(d.text[f.start:f.end], inside))
		done = f.rawEnd
	}
	if masked == nil {
		return nil, nil
	}
	return append(masked, d.raw[done:]...), applied
}
