package audit_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"failproofai/internal/audit"
	"failproofai/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const userConfig = "~/.failproofai/policies-config.json"

// step is one tool call in a transcript.
type step struct {
	id, tool string
	input    map[string]any
	output   string
}

func shell(commands ...string) (steps []step) {
	for _, command := range commands {
		steps = append(steps, step{tool: "Bash", input: map[string]any{"command": command}})
	}
	return steps
}

func file(tool, path string) step { return step{tool: tool, input: map[string]any{"file_path": path}} }

// record writes a Claude Code session whose calls are a second apart.
func record(s *testkit.Sandbox, id, dir string, start time.Time, steps ...step) {
	var lines strings.Builder
	for i, step := range steps {
		if step.id == "" {
			step.id = fmt.Sprint(id, "-", i)
		}
		for _, block := range []struct {
			role    string
			content map[string]any
		}{
			{"assistant", map[string]any{"type": "tool_use", "id": step.id, "name": step.tool, "input": step.input}},
			{"user", map[string]any{"type": "tool_result", "tool_use_id": step.id, "content": step.output}},
		} {
			if err := json.MarshalWrite(&lines, map[string]any{
				"type": block.role, "sessionId": id, "cwd": dir, "timestamp": start.Add(time.Duration(i) * time.Second),
				"message": map[string]any{"role": block.role, "content": []any{block.content}},
			}); err != nil {
				s.Fatal(err)
			}
			lines.WriteByte('\n')
		}
	}
	s.Write("~/.claude/projects/project/"+id+".jsonl", lines.String())
}

func newHistory(t *testing.T, steps ...step) *testkit.Sandbox {
	t.Parallel()
	s := testkit.NewSandbox(t)
	record(s, "session-1", s.Project, time.Now().Add(-time.Hour), steps...)
	return s
}

func run(s *testkit.Sandbox, args ...string) (report audit.Report) {
	s.Helper()
	r := s.Run("", append([]string{"audit", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(r.Stdout), &report); err != nil || r.Exit != 0 {
		s.Fatalf("audit %v: %v, %+v", args, err, r)
	}
	return report
}

func result(report audit.Report, name string) audit.Result {
	for _, r := range report.Results {
		if r.Name == name {
			return *r
		}
	}
	return audit.Result{}
}

func want(t testing.TB, what string, got any, printed string) {
	t.Helper()
	if fmt.Sprint(got) != printed {
		t.Errorf("%s: got %v, want %s", what, got, printed)
	}
}
