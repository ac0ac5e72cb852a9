package codex

import "testing"

func TestScriptWorkdir(t *testing.T) {
	const two = `await tools.exec_command({cmd: "ls"}); await tools.exec_command({workdir: 'b', cmd: "echo \"hi\"",})`
	for _, test := range []struct{ script, command, want string }{
		{`text(await tools.exec_command({"cmd":"ls","workdir":"/a"}))`, "ls", "/a"},
		{"await tools.exec_command({cmd: command, workdir: `/a b`})", "ls", "/a b"},
		{two, "ls", ""},
		{two, `echo "hi"`, "b"},
		{two, "pwd", ""},
		{"await tools.exec_command({cmd: 'ls', workdir: `${root}/a`})", "ls", ""},
		{`await tools.exec_command({cmd: "ls", workdir: "/" + name})`, "ls", ""},
	} {
		if got := scriptWorkdir(test.script, test.command); got != test.want {
			t.Errorf("%s in %s: got %q, want %q", test.command, test.script, got, test.want)
		}
	}
}
