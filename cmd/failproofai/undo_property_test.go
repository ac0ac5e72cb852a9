package main

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"failproofai/internal/testkit"
)

var undoSeeds = flag.Int("undo-seeds", 26, "how many trees TestUndoRestoresGeneratedTrees tries")

var oddNames = []string{
	"plain.txt", "two words", "-rf", "it's", `"quoted"`, "line\nbreak", "tab\t.txt", "*", "[a-z]", "$HOME", "`id`", `back\slash`,
	"naïve ☃.txt", ".hidden", "trailing ", ":(top)x", "{a,b}", "~", strings.Repeat("long", 60), "latin1-\xe9",
}

// In these, F and G stand for files and D and E for folders. All stay inside the project.
var destructiveCommands = []string{
	"rm -rf D", "rm -f F G", "rm -rf a/* b/.h*", "rm -rf D/*", "cd D && rm -rf ./*", "rm -rf D && mkdir D && echo new > D/plain.txt", "rm -rf D; echo file > D",
	"echo new > F", ": > F", "echo new | tee F G", "cp F G", "mv F G", "ln -sf target F", "dd if=/dev/null of=F", "cp -R D/. E",
	"rm F; mkdir F; echo new > F/inner", "mv F D/moved && rm -rf D", "mv D gone && rm -r gone", `for f in F G; do rm "$f"; done`,
	"find D -type f -delete", "find D -name '*.txt' -delete", "find D -mindepth 1 -maxdepth 1 -type d -exec rm -rf {} +",
	"sed -i.bak 1d F", "git reset -q --hard", "git checkout -q -- .", "git clean -qfdx", "git checkout-index -af", "rm -rf .git D",
}

// generatedTree is a project whose files are in every state that git knows.
type generatedTree struct {
	*testkit.Sandbox
	*rand.Rand
	files, folders []string
}

func (g *generatedTree) check(err error) {
	if err != nil {
		g.Fatal(err)
	}
}

func (g *generatedTree) pick(from []string) string { return from[g.IntN(len(from))] }

func (g *generatedTree) grow(n int) {
	for range n {
		name := filepath.Join(g.pick(g.folders), g.pick(oddNames))
		if _, err := os.Lstat(g.Path(name)); err == nil || len(name) > 600 || runtime.GOOS == "darwin" && !utf8.ValidString(name) {
			continue
		}
		switch g.IntN(8) {
		case 0, 1:
			g.check(os.Mkdir(g.Path(name), []fs.FileMode{0o755, 0o700}[g.IntN(2)]))
			g.folders = append(g.folders, name)
		case 2:
			g.check(os.Symlink(g.pick([]string{"nowhere", g.Path(g.pick(g.files)), g.Path(g.pick(g.folders))}), g.Path(name)))
		default:
			g.fill(name)
			g.files = append(g.files, name)
		}
	}
}

func (g *generatedTree) fill(name string) {
	g.Write(name, noise(g.Uint64(), []int{0, 10, 10, 3000, 70 << 10}[g.IntN(5)]))
	g.check(os.Chmod(g.Path(name), []fs.FileMode{0o644, 0o600, 0o755}[g.IntN(3)]))
	g.check(os.Chtimes(g.Path(name), time.Time{}, time.Unix(1e9+g.Int64N(1e8), g.Int64N(1e9))))
}

// operand quotes a name that a JSON payload can carry.
func (g *generatedTree) operand(from []string) string {
	for {
		if name := g.pick(from); utf8.ValidString(name) {
			return "'./" + strings.ReplaceAll(name, "'", `'\''`) + "'"
		}
	}
}

// After any command and an undo, all is as it was, unless git has it or the command only moved it.
func TestUndoRestoresGeneratedTrees(t *testing.T) {
	t.Parallel()
	for seed := range *undoSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			g := generatedTree{undoSandbox(t), rand.New(rand.NewPCG(uint64(seed), 7)), []string{"a/first", "b/first"}, []string{"a", "b"}}
			g.fill("a/first")
			g.fill("b/first")
			g.grow(15)
			g.Git("add", ".")
			g.Git("commit", "-qm", "Start")
			committed := g.Tree(".")
			g.Write(".git/info/exclude", ".hidden\n")
			g.fill(g.pick(g.files))
			g.grow(5)
			g.Git("add", ".")
			g.fill(g.pick(g.files))
			g.grow(15)

			template := destructiveCommands[seed%len(destructiveCommands)]
			command := strings.NewReplacer("F", g.operand(g.files), "G", g.operand(g.files), "D", g.operand(g.folders), "E", g.operand(g.folders)).Replace(template)
			t.Log(command)
			before := g.Tree(".")
			announce(g.Sandbox, command)
			if !maps.Equal(before, g.Tree(".")) {
				t.Fatal("the hook changed the project")
			}
			_ = g.Command("sh", "-c", command).Run() // one that fails halfway must be undone too
			saved := len(listedSaves(g.Sandbox)) > 0
			if saved {
				mustUndo(g.Sandbox)
			}
			g.WantTree(".", g.owed(before, committed, template, saved))
		})
	}
}

// owed is the part of the tree that undo answers for.
func (g *generatedTree) owed(before, committed map[string]string, template string, saved bool) map[string]string {
	if strings.Contains(template, ".git") {
		return before
	}
	kept := map[string]bool{}
	for _, about := range g.Tree(".") {
		kept[about] = true
	}
	if overwritten := listedSaves(g.Sandbox); template == "mv F G" && len(overwritten) == 2 { // F is what undo overwrote
		mustUndo(g.Sandbox, overwritten[0].ID)
		for _, about := range g.Tree(".") {
			kept[about] = true
		}
		mustUndo(g.Sandbox, overwritten[1].ID)
	}
	maps.DeleteFunc(before, func(name, about string) bool {
		if about[0] == 'd' {
			return !saved || !strings.HasPrefix(template, "rm -rf")
		}
		return strings.HasPrefix(name, ".git/") || gitSees(about) == gitSees(committed[name]) || template == "mv F G" && kept[about]
	})
	return before
}

// gitSees reduces a description from Tree to a file's content, or a link's target.
func gitSees(about string) string {
	if fields := strings.SplitN(about, " ", 3); about != "" && about[0] == '-' {
		return "file " + fields[2]
	}
	return about
}
