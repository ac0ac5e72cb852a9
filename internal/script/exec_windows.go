package script

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"syscall"
)

func (p program) command(ctx context.Context) *exec.Cmd {
	if !p.Shell {
		return exec.CommandContext(ctx, p.File, p.Args...)
	}
	cmd := exec.CommandContext(ctx, cmp.Or(os.Getenv("ComSpec"), "cmd.exe"))
	// cmd.exe does not undo the quoting that Go gives to arguments.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + p.File + `"`}
	return cmd
}

func signalName(*os.ProcessState) string { return "SIGTERM" }
