package effect

import (
	"path"
	"slices"
	"strings"
)

// interpreters run code of other languages, given inline or in a file.
var interpreters = []program{
	{names: "python python3 python2 pypy pypy3 py ipython", style: noOptions, does: python},
	{names: "node nodejs tsx ts-node zx", style: leading, does: node,
		options: "-e --eval -p? --print? -r --require --import --loader --env-file^ --env-file-if-exists^ --input-type"},
	{names: "deno", sub: "eval", style: leading, does: func(r *run) { r.interpret("js", r.operand(0), "") }},
	{names: "deno bun", sub: "run", style: leading, options: "--env-file?", does: func(r *run) {
		if strings.Contains(r.operand(0), "://") {
			r.runsDownload()
		} else if strings.Contains(r.operand(0), ".") || r.operand(0) == "-" {
			node(r)
		}
	}},
	{names: "deno", operands: allData, facts: []rule{publish, {"install -g|--global", InstallsGlobal, installsWide}}},
	{names: "ruby", style: leading, options: "-e -I -r -C -i? -F? -0?", does: func(r *run) { r.perlOrRuby("ruby") }},
	{names: "perl", style: leading, options: "-e -E -I -M? -m? -i? -F? -0?", does: func(r *run) { r.perlOrRuby("perl") }},
	{names: "php", style: leading, options: "-r -d -c -f", does: func(r *run) { r.interpret("php", r.value("-r"), r.value("-f")+r.operand(0)) }},
	{names: "lua osascript Rscript", style: leading, options: "-e", does: func(r *run) { r.interpret("other", r.value("-e"), r.operand(0)) }},
}

// python's own options end at -c or -m.
func python(r *run) {
	end := slices.IndexFunc(r.Args, func(arg string) bool {
		return len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && strings.ContainsAny(arg[len(arg)-1:], "cm")
	})
	if r.words = parseWords(r.Args, "-W -X", leading, true); end < 0 || len(r.Args)-len(r.Operands) <= end {
		r.interpret("python", "", r.operand(0))
		return
	}
	rest := r.Args[end+1:]
	if r.Operands = nil; strings.HasSuffix(r.Args[end], "c") {
		r.interpret("python", strings.Join(rest[:min(1, len(rest))], "")+" ", "")
	} else if len(rest) > 0 && hasWord("venv virtualenv", rest[0]) {
		r.opaque = true
	} else {
		r.wrap(r.sh.Subshell(), rest)
	}
}

func node(r *run) {
	code := r.value("-e --eval")
	if r.Has("-p --print") {
		if code += strings.TrimPrefix(r.value("-p --print"), "e"); code == "" {
			code = r.operand(0)
		}
		code = "console.log(" + code + "\n)"
	}
	r.interpret("js", code, r.operand(0))
}

func (r *run) perlOrRuby(language string) {
	code := strings.Join(r.values("-e -E"), "\n")
	if code != "" && r.Has("-n -p -i") {
		r.edits(r.Operands, r.Has("-i"))
	}
	r.interpret(language, code, r.operand(0))
}

// interpret follows inline code if there is any, or else a script, or else standard input.
func (r *run) interpret(language, code, script string) {
	r.opaque = true
	switch {
	case code != "":
		r.inline(language, code)
		return
	case script == "":
		script = "-"
	}
	r.runScript(script, func(code string) {
		// Asking git whether the script is the project's own is only worth it if there is something to find.
		if shown := r.reveal(code, anyFile); !r.installed(r.locate(script, File{}).Path) && (shown == code || mentionsEffect(shown)) {
			r.inline(language, r.reveal(code, notOwn))
		}
	})
	if args := after(r.Operands, 1); hasWord("manage.py artisan console rails rake", path.Base(script)) {
		r.exec(r.sh.Subshell(), append([]string{path.Base(script)}, args...))
	} else {
		r.guess(args)
	}
}
