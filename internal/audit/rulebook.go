package audit

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"failproofai/internal/config"
	"failproofai/internal/guard"
	"failproofai/internal/policy"
	"failproofai/internal/policy/builtin"
	"failproofai/internal/secret"
)

const hangTime = 2 * time.Second

// rulebook is the policies as configured for one project.
type rulebook struct {
	on, off, against []policy.Rule
	custom           bool
	scanner          secret.Scanner
	sanitizers       map[secret.Kind]string
	enforced         map[string]bool // the names in on
	problems         []error
}

// rulebookFor loads a project's config and custom policies once, however many sessions it had.
func (a *auditor) rulebookFor(dir string) *rulebook {
	load, _ := a.rulebooks.LoadOrStore(config.FindRoot(dir), sync.OnceValue(func() *rulebook { return a.newRulebook(config.Load(dir)) }))
	return load.(func() *rulebook)()
}

func (a *auditor) newRulebook(cfg *config.Config) *rulebook {
	b := &rulebook{enforced: map[string]bool{}}
	b.equip(cfg)
	rulesOf := func(cfg *config.Config) []policy.Rule {
		g := guard.New(cfg, a.Load)
		b.custom, b.problems = b.custom || len(g.Custom) > 0, slices.Concat(b.problems, cfg.Errors(), g.LoadErrors)
		return slices.DeleteFunc(g.Rules, func(r policy.Rule) bool { return !a.replays(r.Policy) })
	}
	for _, rule := range rulesOf(cfg) {
		if rule.Action == policy.Observe { // on trial: show what it would do if enforced
			rule.Action = policy.Allow
			b.off = append(b.off, rule)
		} else {
			b.on, b.enforced[rule.Policy.Name] = append(b.on, rule), true
		}
	}
	for _, p := range builtin.Catalogue {
		if cfg.EnabledBy(p) == "" && a.replays(p) {
			rule, _ := cfg.Rule(p)
			b.off = append(b.off, rule)
		}
	}
	if a.Against != nil {
		b.against = rulesOf(Trial(cfg, a.Against))
	}
	return b
}

// replays leaves out the policy that saves files, as it judges nothing.
func (a *auditor) replays(p *policy.Policy) bool { return !p.Last && a.wantsPolicy(p.Name) }

// Trial is a configuration with one file in the place of the project, local and user scopes.
func Trial(cfg *config.Config, file *config.File) *config.Config {
	kept := slices.DeleteFunc(slices.Clone(cfg.Files), func(f *config.File) bool { return f.Scope != config.Admin })
	return &config.Config{Root: cfg.Root, Files: append(kept, file)}
}

// finding is what one policy or habit has to say about one call.
type finding struct {
	name, category  string
	outcome         Outcome
	enabled         bool
	reason, depends string
}

// judge asks every rule by itself, since a deny would hide from the later ones what they would have found.
func (r *replay) judge(e *policy.Event, rules []policy.Rule, enabled bool) (findings []finding) {
	for _, rule := range rules {
		p := rule.Policy
		if p.Check == nil || !p.Matches(e) {
			continue
		}
		v := r.ask(rule, e)
		f := finding{name: p.Name, category: p.Category, enabled: enabled, reason: v.Reason, depends: v.Depends}
		switch {
		case v.Fault != "":
			r.fault(p.Name, v.Fault)
			continue
		case v.Decision == policy.Observe:
			continue
		case v.Depends != "" && v.Decision != policy.Instruct:
			f.outcome = Depends
		case v.Decision == policy.Deny:
			f.outcome = WouldStop
		case v.Decision == policy.Ask:
			f.outcome = WouldAsk
		case v.Decision == policy.Instruct:
			f.outcome = WouldWarn
		default:
			continue
		}
		findings = append(findings, f)
	}
	return findings
}

// ask gives up on a custom policy that hangs, which would otherwise cost its time limit on every call.
func (r *replay) ask(rule policy.Rule, e *policy.Event) policy.Verdict {
	if !rule.Policy.Custom {
		return rule.Adjust(rule.Policy.Check(e, rule.Params))
	} else if verdict, hung := r.hung.Load(rule.Policy); hung {
		return verdict.(policy.Verdict)
	}
	start := time.Now()
	verdict := rule.Adjust(rule.Policy.Check(e, rule.Params))
	if verdict.Fault != "" && time.Since(start) > hangTime {
		r.hung.Store(rule.Policy, verdict)
	}
	return verdict
}

// fault keeps the first failure of each policy, which tends to fail alike on every call.
func (r *replay) fault(name, cause string) {
	if r.faults == nil {
		r.faults = map[string]string{}
	}
	if r.faults[name] == "" {
		r.faults[name] = fmt.Sprintf("%s could not judge every call: %s", name, cause)
	}
}

// strongest is the finding that settles a call, of those that are enforced or were logged.
func strongest(findings []finding) (best finding) {
	for _, f := range findings {
		if (f.enabled || f.outcome.logged()) && f.outcome.outranks(best.outcome) {
			best = f
		}
	}
	return best
}

// change says how a call is judged differently under the config on trial, or gives nil.
func change(before, after finding) *Change {
	if before.outcome == after.outcome {
		return nil
	}
	words := map[Outcome]string{"": "allow", WouldWarn: "instruct", Depends: "depends", WouldAsk: "ask", WouldStop: "deny"}
	c := &Change{From: words[before.outcome], To: words[after.outcome], Policy: before.name}
	if after.outcome != "" && after.outcome.outranks(before.outcome) {
		c.Policy = after.name
	}
	return c
}
