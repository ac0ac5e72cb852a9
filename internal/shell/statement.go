package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (sh *Shell) statements(list []*syntax.Stmt) {
	for _, s := range list {
		sh.statement(s)
		// What follows a failed cd runs where the shell was.
		if sh.failedCd != "" && !sh.errexit {
			sh.Dir = sh.failedCd
		}
		sh.failedCd = ""
	}
}

func (sh *Shell) statement(s *syntax.Stmt) {
	if sh.steps++; sh.steps > maxSteps {
		exceed("%d steps", maxSteps)
	}
	if s.Background || s.Coprocess || s.Disown {
		sh = sh.Subshell()
		sh.Background, sh.concurrent = true, true
	}
	sh.tested = fileTest{}
	if len(s.Redirs) > 0 {
		sh.redirected(s)
	} else {
		sh.command(s.Cmd)
	}
	sh.tested.negated = sh.tested.negated != s.Negated
}

func (sh *Shell) command(cmd syntax.Command) {
	if call, ok := cmd.(*syntax.CallExpr); ok {
		sh.simple(call)
		return
	}
	if binary, ok := cmd.(*syntax.BinaryCmd); ok {
		if isPipe(binary.Op) {
			sh.pipeline(flatten(binary))
		} else {
			sh.andOr(flatten(binary))
		}
		return
	}
	defer sh.nest()()
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.Block:
		sh.statements(cmd.Stmts)
	case *syntax.Subshell:
		sh.Subshell().statements(cmd.Stmts)
	case *syntax.IfClause:
		sh.branches(cmd)
	case *syntax.WhileClause:
		sh.while(cmd)
	case *syntax.ForClause:
		sh.loop(cmd)
	case *syntax.CaseClause:
		sh.cases(cmd)
	case *syntax.FuncDecl:
		sh.define(cmd)
	case *syntax.DeclClause:
		sh.declare(cmd)
	case *syntax.TestClause:
		sh.testClause(cmd)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			sh.statement(cmd.Stmt)
		}
	case *syntax.CoprocClause:
		job := *cmd.Stmt
		job.Background = true
		sh.statement(&job)
	default:
		sh.arithmetic(cmd)
	}
}

// link is a statement of a list or a pipeline, with the operator before it.
type link struct {
	op        syntax.BinCmdOperator
	statement *syntax.Stmt
}

func isPipe(op syntax.BinCmdOperator) bool { return op == syntax.Pipe || op == syntax.PipeAll }

// flatten unrolls a chain without recursion: it may be far longer than anything may be nested.
func flatten(top *syntax.BinaryCmd) (chain []link) {
	for pending := []link{{top.Op, top.Y}, {0, top.X}}; len(pending) > 0; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		inner, ok := next.statement.Cmd.(*syntax.BinaryCmd)
		if ok && isPipe(inner.Op) == isPipe(top.Op) && len(next.statement.Redirs) == 0 {
			pending = append(pending, link{inner.Op, inner.Y}, link{next.op, inner.X})
		} else {
			chain = append(chain, next)
		}
	}
	return chain
}

func (sh *Shell) pipeline(chain []link) {
	flow := sh.stdin
	for _, stage := range chain {
		sub := sh.Subshell()
		sub.stdin, sub.concurrent = flow, true
		flow = sub.capture(func() { sub.statement(stage.statement) })
	}
	sh.print(flow)
}

func (sh *Shell) andOr(chain []link) {
	outer := sh.absent
	var condition fileTest
	for i, next := range chain {
		dir := sh.Dir
		if i > 0 {
			sh.assume(condition, next.op == syntax.AndStmt)
		}
		sh.statement(next.statement)
		if next.op == syntax.OrStmt { // handles a failure; the rest goes on from where success would have led
			sh.Dir, sh.failedCd = dir, ""
		}
		condition = cmp.Or(sh.tested, condition)
	}
	sh.absent, sh.tested = outer, fileTest{}
	if final := chain[len(chain)-1]; leaves(final.statement) {
		sh.assume(condition, final.op != syntax.AndStmt)
	}
}

func (sh *Shell) branches(clause *syntax.IfClause) {
	start, end, outer := sh.Dir, "", sh.absent
	for first := clause; clause != nil; clause = clause.Else {
		sh.Dir, sh.tested = start, fileTest{}
		for _, condition := range clause.Cond {
			sh.statement(condition)
		}
		tested, absent := sh.tested, sh.absent
		sh.failedCd = ""
		sh.assume(tested, true)
		sh.statements(clause.Then)
		sh.absent = absent
		if sh.assume(tested, false); clause == first && leaves(clause.Then...) {
			outer = sh.absent
		}
		if end == "" || end == start {
			end = sh.Dir
		}
	}
	sh.Dir, sh.absent, sh.tested = end, outer, fileTest{}
}

// leaves reports whether statements end in `exit` or its kin, so that what follows runs only without them.
func leaves(list ...*syntax.Stmt) bool {
	if len(list) == 0 {
		return false
	}
	switch cmd := list[len(list)-1].Cmd.(type) {
	case *syntax.Block:
		return leaves(cmd.Stmts...)
	case *syntax.CallExpr:
		return len(cmd.Args) > 0 && slices.Contains([]string{"exit", "return", "continue"}, cmd.Args[0].Lit())
	}
	return false
}

// maxIterations is how many rounds all loops together are followed in full.
const maxIterations = 5000

// while follows a loop once, or once for each line that it reads from known text.
func (sh *Shell) while(clause *syntax.WhileClause) {
	for {
		before := len(sh.stdin)
		sh.statements(clause.Cond)
		consumed := len(sh.stdin) < before
		sh.statements(clause.Do)
		if sh.iterations++; !consumed || sh.stdin == "" || sh.iterations > maxIterations {
			return
		}
	}
}

func (sh *Shell) loop(clause *syntax.ForClause) {
	iter, ok := clause.Loop.(*syntax.WordIter)
	if !ok {
		sh.arithmetic(clause.Loop)
		sh.statements(clause.Do)
		return
	}
	values := sh.fields(iter.Items)
	if !iter.InPos.IsValid() {
		values = sh.positional()
	}
	if len(values) == 0 {
		values = []string{Unknown}
	}
	for i, value := range values {
		// Past the budget, one plain name stands for the others, but not for a path that leads elsewhere.
		leads := strings.HasPrefix(value, "/") || strings.HasPrefix(value, ".")
		if sh.iterations++; i > 0 && sh.iterations > maxIterations && (!leads || sh.steps > maxSteps/10) {
			continue
		}
		sh.assign(iter.Name.Value, value)
		sh.statements(clause.Do)
	}
}

// cases follows the branch that a known word selects, or else all of them.
func (sh *Shell) cases(clause *syntax.CaseClause) {
	word, items := sh.literal(clause.Word), clause.Items
	chosen := slices.IndexFunc(items, func(item *syntax.CaseItem) bool {
		return slices.ContainsFunc(item.Patterns, func(p *syntax.Word) bool { return sh.literal(p) == word })
	})
	if chosen >= 0 && word != "" && Known(word) && items[chosen].Op == syntax.Break {
		items = slices.DeleteFunc(slices.Clone(items[:chosen+1]), func(item *syntax.CaseItem) bool {
			return item != items[chosen] && !strings.ContainsAny(sh.textOf(item.Patterns[0])+sh.textOf(item.Patterns[len(item.Patterns)-1]), "*?[$")
		})
	}
	dir := sh.Dir
	for _, item := range items {
		sh.Dir = dir
		sh.statements(item.Stmts)
	}
}

func (sh *Shell) define(decl *syntax.FuncDecl) {
	if decl.Name == nil { // zsh runs a nameless function at once
		sh.statement(decl.Body)
		return
	}
	if sh.functions == nil {
		sh.functions = map[string]function{}
	}
	sh.functions[decl.Name.Value] = function{decl.Body, sh.source}
}

func (sh *Shell) function(name string) (function, bool) {
	for ; sh != nil; sh = sh.parent {
		if f, ok := sh.functions[name]; ok {
			return f, true
		}
	}
	return function{}, false
}

func (sh *Shell) call(f function, c Command) {
	if slices.Contains(sh.calling, c.Args[0]) {
		if sh.concurrent && len(c.Args) == 1 {
			sh.host.ForkBomb(sh, sh.textOf(f.body))
		}
		return
	}
	source, params, outer := sh.source, sh.params, sh.locals
	var locals []savedVariable
	sh.source, sh.params, sh.locals = f.source, append([]string{sh.Get("0").Str}, c.Args[1:]...), &locals
	sh.calling = append(sh.calling, c.Args[0])
	sh.statement(f.body)
	sh.calling = sh.calling[:len(sh.calling)-1]
	sh.restore(locals)
	sh.source, sh.params, sh.locals = source, params, outer
}

func (sh *Shell) simple(call *syntax.CallExpr) {
	sh.unset = ""
	c := Command{Args: sh.fields(call.Args), Stdin: sh.stdin, Text: sh.textOf(call)}
	c.Unset = sh.unset
	if len(c.Args) == 0 {
		for _, assignment := range call.Assigns {
			sh.assignment(assignment, false)
		}
		return
	}
	var saved []savedVariable
	for _, assignment := range call.Assigns {
		if assignment.Name != nil {
			saved = append(saved, sh.save(assignment.Name.Value))
			sh.assignment(assignment, true)
		}
	}
	if c.Args[0] == "[" || c.Args[0] == "test" {
		sh.test(call.Args[1:], c.Args[1:])
	}
	if f, ok := sh.function(c.Args[0]); ok {
		sh.call(f, c)
	} else {
		sh.print(sh.Exec(c))
	}
	sh.restore(saved)
}

// Exec follows a program or builtin whose words are already expanded, and returns what it prints.
func (sh *Shell) Exec(c Command) string {
	if len(c.Args) == 0 {
		return ""
	}
	defer sh.nest()()
	out := sh.host.Run(sh, c)
	sh.builtin(c.Args[0], c.Args[1:])
	return out
}
