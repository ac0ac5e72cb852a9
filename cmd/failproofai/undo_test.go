package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"failproofai/internal/testkit"
	"failproofai/internal/undo"
)

// undoSandbox is an empty repository in which saving is the only policy.
func undoSandbox(t testing.TB) *testkit.Sandbox {
	s := testkit.NewSandbox(t)
	s.Write("~/.failproofai/policies-config.json", `{"enabledPolicies": ["save-before-delete"]}`)
	s.Git("init", "-q", "-b", "work", "--template=")
	return s
}

// announce sends the hook a command, which it must let through in silence.
func announce(s *testkit.Sandbox, command string) {
	s.Helper()
	if r := s.Hook("PreToolUse", testkit.Bash(command)); r != (testkit.Result{}) {
		s.Fatalf("%s: %+v", command, r)
	}
}

// destroy announces a command and runs it.
func destroy(s *testkit.Sandbox, command string) {
	s.Helper()
	announce(s, command)
	if out, err := s.Command("sh", "-c", command).CombinedOutput(); err != nil {
		s.Fatalf("%s: %v\n%s", command, err, out)
	}
}

func mustUndo(s *testkit.Sandbox, args ...string) {
	s.Helper()
	if r := s.Run("", append([]string{"undo", "--yes"}, args...)...); r.Exit != 0 {
		s.Fatalf("undo: %+v", r)
	}
}

func listedSaves(s *testkit.Sandbox) (saves []undo.Save) {
	s.Helper()
	if err := json.Unmarshal([]byte(s.Run("", "undo", "--list", "--json").Stdout), &saves); err != nil {
		s.Fatal(err)
	}
	return saves
}

// savedFiles lists the files and links of the only save.
func savedFiles(s *testkit.Sandbox) (names []string) {
	s.Helper()
	saves := listedSaves(s)
	if len(saves) > 1 {
		s.Fatalf("want at most one save, got %+v", saves)
	}
	for _, save := range saves {
		for line := range strings.Lines(s.Run("", "undo", "--list", save.ID).Stdout) {
			if line[0] != 'd' {
				names = append(names, strings.Fields(line)[3])
			}
		}
	}
	return names
}

func TestSavesExactlyWhatIsAtRisk(t *testing.T) {
	t.Parallel()
	s := undoSandbox(t)
	s.Write(".gitignore", "*.log\nnode_modules\ndist\n")
	for _, name := range []string{"src/clean.c", "src/dirty.c", "src/staged.c", "src/hidden.c", "lib/clean.c", "tools/build/release.sh", "tools/build/clean.sh"} {
		s.Write(name, "committed\n")
	}
	s.Git("add", ".")
	s.Git("commit", "-qm", "Start")
	s.Git("update-index", "--assume-unchanged", "src/hidden.c")
	for _, name := range []string{
		"src/dirty.c", "src/staged.c", "src/hidden.c", "src/new.c", "src/run.log", "src/a.o", "tools/build/release.sh", "tools/build/new.sh",
		"tools/build/out.log", "node_modules/x/index.js", "dist/app.js", "notes.txt", "bin/build", "template/new.c", "~/letter.txt",
		"~/.cache/pip/wheel", "~/build/plan.txt", filepath.Join(s.Root, "scratch/file"),
	} {
		s.Write(name, "different\n")
	}
	s.Git("add", "src/staged.c")
	s.Env = append(s.Env, "TMPDIR="+s.Root)
	const src = "src/dirty.c src/hidden.c src/new.c src/run.log src/staged.c"
	for command, want := range map[string]string{
		"rm -rf src":                           src,
		"rm -rf lib missing":                   "",
		"rm src":                               "",
		"rm -rf node_modules dist src/a.o":     "",
		"rm dist/app.js; rm -r node_modules/*": "",
		"rm -rf tools":                         "tools/build/new.sh tools/build/release.sh",
		"rm -rf bin":                           "bin/build",
		"rm -rf ~/.cache/pip $TMPDIR/scratch":  "",
		"rm ~/letter.txt ~/build/plan.txt":     "~/build/plan.txt ~/letter.txt",
		"cat notes.txt >> src/new.c; ls":       "",
		"echo hi > notes.txt 2>/dev/null":      "notes.txt",
		"sed -i s/a/b/ src/clean.c src/new.c":  "src/new.c",
		"cp notes.txt src/dirty.c":             "src/dirty.c",
		"cp -r template/. src":                 "src/new.c",
		"mv notes.txt src/new.c":               "notes.txt src/new.c",
		"mv notes.txt old.txt":                 "",
		"mv src old && rm -rf old":             src,
		"mv notes.txt lib && rm -rf lib":       "notes.txt",
		"find src -name '*.log' -delete":       "src/run.log",
		"find . -name src -exec rm -r {} +":    src,
		"ls > src/out-$(./name).c":             "",
		"rm src/$(./name).log":                 "src/run.log",
		"rsync -a --delete template/ src/":     src,
		"git checkout -- src/dirty.c":          "src/dirty.c",
		"git reset --hard":                     "src/dirty.c src/staged.c tools/build/release.sh",
		"git clean -fdx src node_modules":      "src/new.c src/run.log",
	} {
		announce(s, command)
		if got := strings.Join(savedFiles(s), " "); got != want {
			t.Errorf("%s saved %q, want %q", command, got, want)
		}
		os.RemoveAll(s.Path("~/.failproofai/undo"))
	}
}

func TestUndoBringsBackADeletedRepository(t *testing.T) {
	t.Parallel()
	s := undoSandbox(t)
	s.Git("init", "-q", "-b", "build/one", "--template=", "inner")
	s.Write("inner/big", noise(1, 200<<10))
	s.Git("-C", "inner", "add", ".")
	s.Git("-C", "inner", "commit", "-qm", "Only here")
	before := s.Tree("inner")
	destroy(s, "rm -rf inner")
	mustUndo(s)
	s.WantTree("inner", before)
	s.Git("-C", "inner", "fsck", "--strict")
}

func TestSaveOutlivesAWriteToTheOriginal(t *testing.T) {
	t.Parallel()
	s := undoSandbox(t)
	s.Write("data/big", noise(1, 200<<10))
	before := s.Tree("data")
	announce(s, "rm -rf data") // and the user refuses it
	s.Write("data/big", noise(2, 200<<10))
	mustUndo(s)
	s.WantTree("data", before)
}

func TestHungGitLeadsToSaving(t *testing.T) {
	t.Parallel()
	s := undoSandbox(t)
	commitFile(s, "build/a.txt", "committed")
	s.Write("~/bin/git", "#!/bin/sh\nexec sleep 20\n")
	s.Env = append(s.Env, "PATH="+s.Path("~/bin")+":/usr/bin:/bin")
	for _, command := range []string{"rm -rf build", "git reset --hard"} {
		announce(s, command)
		if got := savedFiles(s); !slices.Equal(got, []string{"build/a.txt"}) {
			t.Errorf("%s saved %q", command, got)
		}
		os.RemoveAll(s.Path("~/.failproofai/undo"))
	}
}

func TestFullDiskAsksAndLeavesNothing(t *testing.T) {
	t.Parallel()
	s := undoSandbox(t)
	for i := range 20 {
		s.Write(fmt.Sprint("data/", i), noise(1, 50<<10))
	}
	// A limit on the size of files fails a write halfway, as a full disk does, and needs no mount.
	cmd := s.Command("sh", "-c", `ulimit -f 200; exec "$0" --hook PreToolUse`, testkit.Binary)
	cmd.Stdin = strings.NewReader(testkit.Payload("PreToolUse", s.Project, testkit.Bash("rm -rf data")))
	out, err := cmd.Output()
	if r := (testkit.Result{Stdout: string(out)}); err != nil || r.Decision() != "ask" || !strings.Contains(r.Stdout, "and 15 more (cannot write to ~/.failproofai/undo") {
		t.Errorf("%v: %s", err, out)
	}
	if left := s.Tree("~/.failproofai/undo/v1"); len(left) > 0 {
		t.Errorf("left behind: %q", slices.Collect(maps.Keys(left)))
	}
}

func TestKilledSaveIsWholeOrAbsent(t *testing.T) {
	t.Parallel()
	s := undoSandbox(t)
	for i := range 200 {
		s.Write(fmt.Sprint("data/", i), noise(uint64(i), 20<<10))
	}
	before, random := s.Tree("data"), rand.New(rand.NewPCG(1, 2))
	for range 12 {
		os.RemoveAll(s.Path("~/.failproofai/undo"))
		cmd := s.Command(testkit.Binary, "--hook", "PreToolUse")
		cmd.Stdin = strings.NewReader(testkit.Payload("PreToolUse", s.Project, testkit.Bash("rm -rf data")))
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		for start := time.Now(); ; time.Sleep(100 * time.Microsecond) {
			if begun, _ := os.ReadDir(s.Path("~/.failproofai/undo/v1")); len(begun) > 0 {
				break
			} else if time.Since(start) > time.Minute {
				t.Fatal("the save never began")
			}
		}
		time.Sleep(time.Duration(random.Int64N(int64(12 * time.Millisecond))))
		_, _ = cmd.Process.Kill(), cmd.Wait()
		if len(listedSaves(s)) > 0 {
			os.RemoveAll(s.Path("data"))
			mustUndo(s)
		}
		s.WantTree("data", before)
	}
}

func TestConcurrentHooksSaveEachCallOnce(t *testing.T) {
	t.Parallel()
	s := undoSandbox(t)
	var hooks sync.WaitGroup
	for i := range 4 {
		s.Write(fmt.Sprint("data/", i), noise(uint64(i), 100<<10))
	}
	before := s.Tree("data")
	for i := range 4 {
		payload := testkit.Payload("PreToolUse", s.Project, testkit.Bash(fmt.Sprint("rm data/", i)))
		for range 3 {
			hooks.Go(func() {
				if r := s.Run(payload, "--hook", "PreToolUse"); r != (testkit.Result{}) {
					t.Errorf("%+v", r)
				}
			})
		}
	}
	hooks.Wait()
	os.RemoveAll(s.Path("data"))
	if dirs, _ := os.ReadDir(s.Path("~/.failproofai/undo/v1")); len(dirs) != 4 {
		t.Fatalf("want 4 saves, got %v", dirs)
	}
	for _, save := range listedSaves(s) {
		if mustUndo(s, save.ID); save.SessionID != "session-1" || save.ToolUseID == "" {
			t.Errorf("%+v does not name its call", save)
		}
	}
	s.WantTree("data", before)
}

// noise is bytes that do not compress.
func noise(seed uint64, n int) string {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(data)
	return string(data)
}

// BenchmarkSaveHook times whole hook processes under the default policies.
func BenchmarkSaveHook(b *testing.B) {
	for _, command := range []string{"ls", "rm -rf node_modules", "rm notes/0/0", "rm -rf notes"} {
		b.Run(strings.ReplaceAll(command, "/", "_"), func(b *testing.B) {
			s := undoSandbox(b)
			os.RemoveAll(s.Path("~/.failproofai"))
			commitFile(s, ".gitignore", "node_modules\n")
			for i := range 1000 {
				s.Write(fmt.Sprint("node_modules/", i/20, "/", i), "x")
				s.Write(fmt.Sprint("notes/", i/20, "/", i), noise(uint64(i), 2<<10))
			}
			var cpu time.Duration
			for b.Loop() {
				cmd := s.Command(testkit.Binary, "--hook", "PreToolUse")
				cmd.Stdin = strings.NewReader(testkit.Payload("PreToolUse", s.Project, testkit.Bash(command)))
				if out, err := cmd.Output(); err != nil || len(out) > 0 {
					b.Fatalf("%v: %s", err, out)
				}
				cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			}
			b.ReportMetric(cpu.Seconds()*1000/float64(b.N), "cpu-ms/op")
			if saved := len(listedSaves(s)) > 0; saved != strings.Contains(command, "notes") {
				b.Errorf("saved: %v", saved)
			}
		})
	}
}
