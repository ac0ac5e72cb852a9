package guard

import (
	"slices"

	"failproofai/internal/policy"
	"failproofai/internal/policy/builtin"
	"failproofai/internal/secret"
	"failproofai/internal/text"
)

// Masker applies the sanitizers in force to the output of one call, and remembers what they found.
type Masker struct {
	rules             []policy.Rule
	masking, watching secret.Scanner
	found             []secret.Finding
}

// Sanitizes reports whether any sanitizer is on.
func (g *Guard) Sanitizes() bool {
	return slices.ContainsFunc(g.Rules, func(r policy.Rule) bool { return builtin.Sanitizes(r.Policy) != 0 })
}

// Masker gathers the sanitizers for an event whose Place is set.
func (g *Guard) Masker(e *policy.Event) *Masker {
	m := &Masker{}
	for _, rule := range g.Rules {
		kind, scanner := builtin.Sanitizes(rule.Policy), &m.masking
		if kind == 0 {
			continue
		}
		if redaction(rule, "").Decision == policy.Observe {
			scanner = &m.watching
		}
		m.rules = append(m.rules, rule)
		builtin.Equip(scanner, kind, e, rule.Params)
	}
	return m
}

// redaction is a sanitizer's verdict. To the config it counts as a deny, so that only a trusted file can
// soften it; and every action but observe still masks.
func redaction(rule policy.Rule, labels string) policy.Verdict {
	v := rule.Adjust(policy.Verdict{
		Decision: policy.Deny,
		Reason:   "Secrets in the output were masked: " + labels + ".",
		Instead:  "The call ran, and the real values are unchanged. Never write a mask into a file in place of one.",
	})
	if v.Decision == policy.Observe {
		return policy.Verdict{Decision: policy.Observe, Reason: "The output holds secrets: " + labels + "."}
	}
	v.Decision = policy.Redact
	return v
}

// Text masks plain output.
func (m *Masker) Text(output string) string {
	found := m.masking.Find(output)
	m.found = slices.Concat(m.found, found, m.watching.Find(output))
	return secret.Replace(output, found)
}

// Report adds a result for each sanitizer that found something and has none yet.
func (m *Masker) Report(outcome *policy.Outcome) {
	for _, rule := range m.rules {
		var labels []string
		for _, f := range m.found {
			if f.Kind == builtin.Sanitizes(rule.Policy) && !slices.Contains(labels, f.Label) {
				labels = append(labels, f.Label)
			}
		}
		if labels != nil && !slices.ContainsFunc(outcome.Results, func(r policy.Result) bool { return r.Policy == rule.Policy.Name }) {
			outcome.Add(policy.Result{Policy: rule.Policy.Name, Verdict: redaction(rule, text.List(labels))})
		}
	}
}

// CoverMessages has this process's own messages and logs hide the project's secrets too.
func (m *Masker) CoverMessages() {
	for _, s := range []secret.Scanner{m.masking, m.watching} {
		if s.Kinds&secret.APIKey != 0 {
			secret.Adopt(s)
		}
	}
}

// mask hides the secrets in a tool's output, whatever else was decided.
func (g *Guard) mask(e *policy.Event, outcome *policy.Outcome) {
	if e.Name != policy.PostToolUse || len(e.Output) == 0 || !g.Sanitizes() {
		return
	}
	doc, err := secret.ParseJSON(e.Output)
	if err != nil {
		outcome.Withhold = true
		return
	}
	m := g.Masker(e)
	_, watched := doc.Mask(&m.watching)
	outcome.Output, m.found = doc.Mask(&m.masking)
	m.found = append(m.found, watched...)
	m.Report(outcome)
}
