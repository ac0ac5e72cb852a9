package dashboard

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"unicode/utf8"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"failproofai/internal/activity"
	"failproofai/internal/store"
	"failproofai/internal/text"
	"failproofai/internal/undo"
)

const (
	// saved stands in a decision's place where a timeline marks a save.
	saved = "saved"
	// maxCompared bounds a file whose diff is shown, and maxDiffs all of a page's together.
	maxCompared = 256 << 10
	maxDiffs    = 512 << 10
)

func holding(save undo.Save) string { return count(save.Files, "file") + ", " + undo.Size(save.Bytes) }

// saveMarks words some sessions' saves as log records, so that they find their calls as decisions do.
func (s *Server) saveMarks(sessions []string) (marks []activity.Record) {
	saves, _ := undo.List() // its own page reports the error
	for _, save := range saves {
		if s.shows(savesArea) && slices.Contains(sessions, save.SessionID) {
			marks = append(marks, activity.Record{
				ID: save.ID, Decision: saved, Timestamp: save.Time.UTC().Format(activity.TimeLayout),
				ToolUseID: save.ToolUseID, ToolName: "Bash", Subject: save.Command, Reason: holding(save),
			})
		}
	}
	return marks
}

func (s *Server) savesPage(r *http.Request) page {
	saves, err := undo.List()
	match := matches(r.URL)
	shown, pages := paged(r.URL, slices.DeleteFunc(slices.Clone(saves), func(save undo.Save) bool { return !match(save.Command, save.Cwd, save.ID) }))
	list := table("saves", []string{"Saved before", "Files.number", "Size.number", "When.when"}, g.Map(shown, func(save undo.Save) g.Node {
		return h.Tr(h.ID("save-"+save.ID),
			cell("main", link("title cover", "/saves/"+save.ID, span("clip mono", g.Text(oneLine(save.Command, 300))),
				g.If(save.Lacks != "", span("badge warning", g.Text("Partial")))),
				div("sub facts", h.Span(safe(store.Abbreviate(save.Cwd))), g.If(save.Agent != "", h.Span(safe(agentTitle(save.Agent)))))),
			cell("number", h.Data("unit", "Files"), g.Text(number(save.Files))),
			cell("number", g.Text(undo.Size(save.Bytes))), cell("when", ago(save.Time)))
	}))
	if len(saves) == 0 {
		list = empty("history", "Nothing has needed saving", "When an agent's command would destroy files that git could not bring back, they are saved first and appear here.")
	} else if len(shown) == 0 {
		list = nothingMatches()
	}
	return page{title: "Saves", tab: "/saves", content: g.Group{
		heading("Saves", g.Text("Files kept just before a command destroyed them")),
		g.Iff(err != nil, func() g.Node { return problem(err) }),
		g.If(len(saves) > 0, filterBar(r.URL, "Search commands and folders")), div("card", list), pages,
	}}
}

func (s *Server) savePage(r *http.Request) page {
	save, err := undo.Find(r.PathValue("id"))
	if err != nil {
		return missing("There is no such save", "Old saves are removed, by default after a week.")
	}
	plan, err := save.Plan()
	// Overwrites come first, as they are what the user must not miss.
	changes := slices.DeleteFunc(slices.Clone(plan.Changes), func(c undo.Change) bool { return !c.Overwrites })
	overwrites := len(changes)
	changes = append(changes, slices.DeleteFunc(slices.Clone(plan.Changes), func(c undo.Change) bool { return c.Overwrites })...)
	shown, pages := paged(r.URL, changes)
	question := "Restore all that this save holds?"
	if overwrites > 0 {
		question += fmt.Sprintf(" That overwrites %s, which will be saved first.", count(overwrites, "file"))
	}
	var files g.Group
	room := int64(maxDiffs)
	for i, change := range shown {
		files = append(files, changeView(save, change, i < 5, &room))
	}
	call := placeInTimeline(s.catalog(), save.SessionID, save.ID)
	return page{title: "Save " + save.ID, tab: "/saves", content: g.Group{
		crumbs(link("", "/saves", g.Text("Saves"))),
		heading("Save "+save.ID, g.Group{h.Span(g.Text(holding(save))), ago(save.Time), span("mono", safe(save.Cwd))},
			g.If(call != "", link("button", call, g.Text("Show in its session"))),
			g.If(len(changes) > 0, restoreForm(save, "", question, h.Class("primary"), icon("history"), g.Text("Restore all")))),
		div("card pane", h.H3(g.Text("Saved before")), h.Pre(safe(save.Command))),
		g.Iff(err != nil, func() g.Node { return problem(err) }),
		g.If(save.Lacks != "", notice("warning", "Not saved: "+save.Lacks+".")),
		g.If(save.InGit > 0, notice("note", "Left to git: "+count(save.InGit, "file")+" without uncommitted changes.")),
		g.If(len(changes) == 0 && err == nil, div("card", empty("circle-check", "Nothing to restore", "Everything is as it was saved."))),
		g.If(len(changes) > 0, h.H2(h.Class("section"), g.Text("What a restore would change"))),
		div("files", files), pages,
	}}
}

func restoreForm(save undo.Save, path, question string, button ...g.Node) g.Node {
	// Escaped, since a form would change a name that is not UTF-8 or holds a line break.
	return post("/saves/"+save.ID+"/restore", "inline", h.Data("confirm", question), hidden("path", url.QueryEscape(path)), h.Button(button...))
}

func changeView(save undo.Save, c undo.Change, open bool, room *int64) g.Node {
	name := c.Path
	if rel, err := filepath.Rel(save.Cwd, c.Path); err == nil && filepath.IsLocal(rel) {
		name = rel
	}
	name = text.Printable(clean(name))
	symbol, state := "file-text", span("badge good", g.Text("Comes back"))
	if c.Overwrites {
		state = span("badge warning", g.Text("Overwrites"))
	}
	if c.Mode.IsDir() {
		symbol, name, open = "folder", name+string(filepath.Separator), false
	}
	d, remark := compareSaved(save, c, room)
	return h.Details(h.ID("file-"+text.Digest(c.Path)), g.If(open, h.Open()),
		h.Summary(icon(symbol), span("clip mono", g.Text(name)), d.size(), state, icon("chevron-right")),
		div("pane", d.view()),
		div("remainder facts", span("faint", safe(remark)), restoreForm(save, c.Path, "Restore "+name+"?", g.Text("Restore only this"))))
}

// compareSaved is the diff from what is on disk to what was saved, and a word on it.
func compareSaved(save undo.Save, c undo.Change, room *int64) (d diff, remark string) {
	switch {
	case c.Mode.IsDir():
		return d, "A folder, with all that was saved in it."
	case c.IsLink():
		return d, "A link to " + strconv.Quote(c.Link) + "."
	case c.Size > min(maxCompared, *room):
		return d, undo.Size(c.Size) + ", too much to compare here."
	}
	var before bytes.Buffer
	var now []byte
	err := save.WriteContent(&before, c.Entry)
	if err == nil && c.Overwrites {
		now, err = store.ReadFile(c.Path, maxCompared)
	}
	switch both := slices.Concat(before.Bytes(), now); {
	case err != nil:
		return d, sentence(err.Error())
	case !utf8.Valid(both) || bytes.IndexByte(both, 0) >= 0:
		return d, undo.Size(c.Size) + ", not text."
	}
	*room -= c.Size + int64(len(now))
	d.compare(string(now), before.String())
	return d, undo.Size(c.Size) + ", " + c.Mode.String()
}

func restore(r *http.Request) (g.Node, error) {
	save, err := undo.Find(r.PathValue("id"))
	path, pathErr := url.QueryUnescape(r.PostFormValue("path"))
	if err = cmp.Or(err, pathErr); err != nil {
		return nil, err
	}
	plan, err := save.Plan(slices.DeleteFunc([]string{path}, func(p string) bool { return p == "" })...)
	if err != nil {
		return nil, err
	}
	overwritten, err := plan.Restore()
	if err != nil && overwritten.ID != "" {
		err = fmt.Errorf("%w; what was overwritten is in save %s", err, overwritten.ID)
	}
	files := slices.DeleteFunc(plan.Changes, func(c undo.Change) bool { return c.Mode.IsDir() })
	return g.Group{
		g.Text("Restored " + count(len(files), "file") + ". "),
		g.If(overwritten.ID != "", link("", "/saves/"+overwritten.ID, g.Text("See what that overwrote"))),
	}, err
}
