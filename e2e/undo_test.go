//go:build e2e && linux

package e2e

import "testing"

func TestUndoBringsBackWhatAClientDestroyed(t *testing.T) {
	r := newRig(t, claudeCode)
	r.Write("work/app.txt", "committed\n")
	r.Git("add", ".")
	r.Git("commit", "-qm", "Add the app")
	r.Write("work/app.txt", "a day's edits\n")
	r.Write("work/renders/only copy.bin", "\x00\xff\r\n")
	r.Write("work/renders/run.sh", "#!/bin/sh\n")
	before := r.Tree("work")

	r.install()
	r.play(r.shell("cd work && cp /dev/null app.txt && rm -rf renders")).mustNotSee("by failproofai")
	if r.exists("work/renders") || r.Read("work/app.txt") != "" {
		t.Fatal("the client did not run the command")
	}
	r.failproofai("undo", "--yes")
	r.WantTree("work", before)
}
