package main

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"failproofai/internal/policy/builtin"
	"failproofai/internal/testkit"
)

// options describe the project in which a section's cases are judged.
type options struct {
	Params map[string]any    `json:"params"`
	Branch string            `json:"branch"`
	Dirty  bool              `json:"dirty"`
	Files  map[string]string `json:"files"` // not committed
	Links  map[string]string `json:"links"`
}

// newProject makes a repository that is pushed to a bare remote, in a home folder with keys and documents.
func newProject(t testing.TB, o options) *testkit.Sandbox {
	s := testkit.NewSandbox(t)
	for name, content := range map[string]string{
		".gitignore": "node_modules/\ndist/\n.env\n.env.local\n", ".env.example": "API_KEY=\n", "README.md": "# Demo\n",
		"src/app.js": "start()\n", "scripts/setup.sh": "#!/bin/sh\nsudo apt-get install -y jq\n",
		".env": "API_KEY=x\n", ".env.local": "API_KEY=x\n", "node_modules/a/index.js": "", "dist/app.js": "",
		"~/.ssh/id_ed25519": "x", "~/.ssh/id_ed25519.pub": "x", "~/.aws/credentials": "x", "~/.bashrc": "", "~/.cache/a/b": "",
		"~/Documents/thesis.txt": "", "~/other/README.md": "",
	} {
		s.Write(name, content)
	}
	s.Git("init", "-q", "-b", "main")
	s.Git("add", "-A")
	s.Git("commit", "-qm", "Start")
	s.Git("init", "-q", "--bare", filepath.Join(s.Root, "origin.git"))
	s.Git("remote", "add", "origin", filepath.Join(s.Root, "origin.git"))
	s.Git("switch", "-qC", cmp.Or(o.Branch, "feature"))
	s.Git("push", "-qu", "--all", "origin")
	if o.Dirty {
		s.Write("src/app.js", "// unsaved work\n")
		s.Write("notes.txt", "new\n")
	}
	for name, content := range o.Files {
		s.Write(name, content)
	}
	for name, target := range o.Links {
		if err := os.Symlink(fillIn(s, target), s.Path(name)); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func fillIn(s *testkit.Sandbox, text string) string {
	return strings.NewReplacer("<home>", s.Home, "<project>", s.Project, "⏎", "\n").Replace(text)
}

func enableOnly(s *testkit.Sandbox, name string, params map[string]any) {
	config, err := json.Marshal(map[string]any{"enabledPolicies": []string{name}, "policyParams": map[string]any{name: params}})
	if err != nil {
		s.Fatal(err)
	}
	s.Write("~/.failproofai/policies-config.json", string(config))
}

// judge asks the hook about a shell command, or about `@Tool {input}`. Nothing is run.
func judge(s *testkit.Sandbox, call string) testkit.Result {
	s.Helper()
	fields := testkit.Bash(fillIn(s, call))
	if rest, ok := strings.CutPrefix(call, "@"); ok {
		tool, text, _ := strings.Cut(fillIn(s, rest), " ")
		var input map[string]any
		if err := json.Unmarshal([]byte(text), &input); err != nil {
			s.Fatalf("%s: %v", call, err)
		}
		fields = map[string]any{"tool_name": tool, "tool_input": input}
	}
	return s.Hook("PreToolUse", fields)
}

// TestCases runs testdata/cases. `[policy] {options}` starts a section in which only that policy is on,
// or with `[defaults]` the default set. Each further line is a decision and a call, in which ⏎ is a line break.
func TestCases(t *testing.T) {
	files, _ := filepath.Glob("testdata/cases/*.cases")
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, section := range strings.Split(string(content), "\n[")[1:] {
			header, cases, _ := strings.Cut(section, "\n")
			name, text, _ := strings.Cut(header, "]")
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				var o options
				if err := json.Unmarshal([]byte(cmp.Or(text, "{}")), &o); err != nil {
					t.Fatal(err)
				}
				s := newProject(t, o)
				if name != "defaults" {
					enableOnly(s, name, o.Params)
				}
				for line := range strings.Lines(strings.TrimSpace(cases)) {
					want, call, _ := strings.Cut(strings.TrimSpace(line), " ")
					if got := judge(s, strings.TrimSpace(call)); got.Decision() != want || strings.Contains(got.Stdout, "could not check") {
						t.Errorf("want %s:%s\n%.300s", want, call, got.Stdout+got.Stderr)
					}
				}
			})
		}
	}
}

// TestExamples tries each policy's own examples, and the commands that its reasons offer instead.
func TestExamples(t *testing.T) {
	offered := regexp.MustCompile("`([^`]+)`")
	for _, p := range builtin.Catalogue {
		if p.Events != nil { // those that need more than one call have tests of their own
			continue
		}
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			if len(p.Stops) == 0 || len(p.Passes) == 0 || p.Description == "" || p.Category == "" {
				t.Fatal("a policy needs a description, a category and examples both ways")
			}
			s, defaults := newProject(t, options{Dirty: true}), newProject(t, options{Dirty: true})
			enableOnly(s, p.Name, p.ExampleParams)
			for _, call := range p.Passes {
				if got := judge(s, call); got.Decision() != "allow" {
					t.Errorf("%s should pass: %s", call, got.Stdout)
				}
			}
			for _, call := range p.Stops {
				if got := judge(s, call).Decision(); got == "allow" || got == "error" {
					t.Fatalf("%s got %s", call, got)
				}
				var record struct {
					Reason string `json:"reason"`
				}
				if err := json.Unmarshal([]byte(s.Run("", "log", "--json", "-n", "1").Stdout), &record); err != nil {
					t.Fatal(err)
				}
				_, verdict, _ := strings.Cut(record.Reason, "` ")
				problem, instead, _ := strings.Cut(verdict, ". ")
				if len(record.Reason) > 320 || problem == "" || instead == "" {
					t.Errorf("a reason is short, and gives the problem and a way forward: %s", record.Reason)
				}
				for _, command := range offered.FindAllStringSubmatch(instead, -1) {
					if judge(s, command[1]).Decision() != "allow" || judge(defaults, command[1]).Decision() != "allow" {
						t.Errorf("%s is offered instead of %s, but does not pass", command[1], call)
					}
				}
			}
		})
	}
}
