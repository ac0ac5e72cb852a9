package dashboard

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// diff is changes to a text, line by line.
type diff struct {
	lines          g.Group
	added, removed int
}

// compare masks both texts whole first, since a secret can span lines.
func (d *diff) compare(before, after string) {
	before, after = clean(before), clean(after)
	if !strings.HasSuffix(before, "\n") && !strings.HasSuffix(after, "\n") {
		before, after = endLine(before), endLine(after) // or a line added at the end would change the one before it
	}
	unified, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), udiff.DefaultContextLines)
	for _, hunk := range unified.Hunks {
		if len(d.lines) > 0 {
			d.add('@', "⋯")
		}
		for _, line := range hunk.Lines {
			d.add([...]byte{udiff.Delete: '-', udiff.Insert: '+', udiff.Equal: ' '}[line.Kind], line.Content)
		}
	}
}

func endLine(s string) string {
	if s == "" {
		return ""
	}
	return s + "\n"
}

// addPatch takes changes that are already written as a patch.
func (d *diff) addPatch(patch string) {
	for line := range strings.Lines(clean(patch)) {
		if strings.ContainsAny(line[:1], "+- ") && !strings.HasPrefix(line, "+++ ") && !strings.HasPrefix(line, "--- ") {
			d.add(line[0], line[1:])
		} else {
			d.add('@', line)
		}
	}
}

func (d *diff) add(mark byte, line string) {
	content := g.Text(strings.TrimRight(line, "\r\n"))
	switch mark {
	case '+':
		d.lines, d.added = append(d.lines, h.Ins(content)), d.added+1
	case '-':
		d.lines, d.removed = append(d.lines, h.Del(content)), d.removed+1
	case '@':
		d.lines = append(d.lines, span("faint", content))
	default:
		d.lines = append(d.lines, h.Span(content))
	}
}

func (d *diff) view() g.Node { return g.If(len(d.lines) > 0, h.Pre(h.Class("diff"), d.lines)) }

func (d *diff) size() g.Node {
	return g.If(len(d.lines) > 0, span("changes",
		g.If(d.added > 0, span("added", g.Text("+"+number(d.added)))), g.If(d.removed > 0, span("removed", g.Text("−"+number(d.removed))))))
}
