package effect

import (
	"path"
	"slices"
	"strings"

	"failproofai/internal/repo"
)

// Push is a `git push`.
type Push struct {
	Call    *Call
	Deletes bool
	Force   bool // it may overwrite commits that it has not seen

	named   []string // destinations, which may be patterns
	current bool     // to the branch of the same name as the current one
	implied bool     // to wherever git's config sends the current branch
	branch  branchRef
}

func gitPush(r *run) {
	dir := r.enterRepository()
	if r.checkHooks(); r.dry || r.Remote || r.Has("-h") {
		return
	}
	push := Push{Call: r.Call, Force: r.Has("-f --force --mirror"), branch: r.currentBranch(dir)}
	refspecs := after(r.Operands, 1)
	if r.Has("--all --branches --mirror") {
		refspecs = []string{"*"}
	}
	push.implied = len(refspecs) == 0 && !r.Has("--tags")
	for i, refspec := range refspecs {
		refspec, forced := strings.CutPrefix(refspec, "+")
		push.Force, push.Deletes = push.Force || forced, r.Has("-d --delete") || len(refspec) > 1 && refspec[0] == ':'
		switch destination := refspec[strings.LastIndexByte(refspec, ':')+1:]; {
		case refspec == "tag" || i > 0 && refspecs[i-1] == "tag":
		case refspec == "HEAD" || refspec == "@":
			push.current = true
		case refspec == ":":
			push.named = append(push.named, "*")
		default:
			push.named = append(push.named, strings.TrimPrefix(strings.TrimPrefix(destination, "refs/"), "heads/"))
		}
	}
	r.Pushes = append(r.Pushes, push)
}

// Destinations lists the branches that the push would change. In a replay, it is not complete if one of
// them depends on the repository.
func (p Push) Destinations() (branches []string, complete bool) {
	complete = true
	for _, name := range p.named {
		switch {
		case !strings.Contains(name, "*"):
			branches = append(branches, name)
		case p.branch.past:
			complete = false
		case p.branch.dir != "":
			local, _ := repo.Git(p.branch.dir, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
			branches = append(branches, slices.DeleteFunc(strings.Fields(local), func(b string) bool { return !matchesAcross(name, b) })...)
		}
	}
	if !p.current && !p.implied {
		return branches, complete
	}
	current := p.branch.resolve()
	if p.implied && current != "" && !p.branch.past {
		// With push.default=upstream, a branch that tracks main is pushed to main.
		target, _ := repo.Git(p.branch.dir, "for-each-ref", "--format=%(push:lstrip=3)", path.Join("refs/heads", current))
		if target != "" && !strings.Contains(target, "\n") {
			current = target
		}
	}
	return append(branches, current), complete && (!p.branch.past || p.branch.name != "")
}
