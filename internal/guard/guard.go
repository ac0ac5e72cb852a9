// Package guard puts the policies in force together and judges events by them. The hook, the command
// line, the dashboard and the audit all decide through it.
package guard

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"failproofai/internal/agent/all"
	"failproofai/internal/config"
	"failproofai/internal/custom"
	"failproofai/internal/effect"
	"failproofai/internal/policy"
	"failproofai/internal/policy/builtin"
	"failproofai/internal/secret"
	"failproofai/internal/store"
)

// Guard is the policies in force under one configuration.
type Guard struct {
	Config     *config.Config
	Rules      []policy.Rule    // in the order in which they run
	Custom     []*policy.Policy // also among Rules
	LoadErrors []error          // of custom policy files
}

// New gathers the rules of a configuration. With a nil loader, custom policies are left out.
func New(cfg *config.Config, load custom.Loader) *Guard {
	g := &Guard{Config: cfg}
	if load != nil {
		g.Custom, g.LoadErrors = load(cfg)
	}
	var last []*policy.Policy
	policies := make([]*policy.Policy, 0, len(builtin.Catalogue))
	for _, p := range builtin.Catalogue {
		switch {
		case cfg.EnabledBy(p) == "":
		case p.Last:
			last = append(last, p)
		default:
			policies = append(policies, p)
		}
	}
	incomplete := builtin.Incomplete(policies)
	if len(policies) > 0 {
		policies = append(policies, incomplete)
	}
	g.Rules = make([]policy.Rule, 0, len(policies)+len(g.Custom)+len(last))
	for _, p := range slices.Concat(policies, g.Custom, last) {
		rule := policy.Rule{Policy: p}
		if p != incomplete {
			rule, _ = cfg.Rule(p)
		}
		g.Rules = append(g.Rules, rule)
	}
	return g
}

// Locate settles where an event takes place, and returns the folder whose configuration applies.
func Locate(e *policy.Event) (launchDir string) {
	if e.Cwd = cmp.Or(e.Cwd, e.LaunchDir); !filepath.IsAbs(e.Cwd) {
		here, _ := os.Getwd()
		e.Cwd = filepath.Join(here, e.Cwd)
	}
	launchDir = filepath.Clean(cmp.Or(e.LaunchDir, e.Cwd))
	e.Place = effect.Locate(launchDir, e.Cwd)
	return launchDir
}

// Judge decides an event whose Place is set. excused is as for policy.Evaluate.
func (g *Guard) Judge(e *policy.Event, excused func(policy.Result) bool) policy.Outcome {
	if e.Internal {
		return policy.Outcome{}
	}
	e.Switches, e.CustomFiles = all.Switches, g.customFiles
	outcome := policy.Evaluate(e, g.Rules, excused)
	g.mask(e, &outcome)
	for i := range outcome.Results {
		r := &outcome.Results[i]
		r.Reason, r.Instead, r.Fault = secret.Mask(r.Reason), secret.Mask(r.Instead), secret.Mask(r.Fault)
	}
	return outcome
}

func (g *Guard) customFiles() (paths []string) {
	for _, source := range custom.Sources(g.Config) {
		paths = append(paths, store.Resolve(source.Path))
	}
	return paths
}

// Known lists every policy that a config may name.
func (g *Guard) Known() []*policy.Policy { return slices.Concat(builtin.Catalogue, g.Custom) }

// Problems lists all that is wrong with the config files and the custom policies.
func (g *Guard) Problems() []error {
	return slices.Concat(g.Config.Errors(), g.LoadErrors, g.Config.Mistakes(g.Known()))
}

// CustomEvents lists the events that custom policies match. "*" stands for all.
func (g *Guard) CustomEvents() (events []string) {
	for _, p := range g.Custom {
		events = append(events, p.Events...)
	}
	slices.Sort(events)
	return slices.Compact(events)
}
