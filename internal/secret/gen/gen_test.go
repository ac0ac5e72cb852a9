package main

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/lucasjones/reggen"
	"github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"

	"failproofai/internal/secret"
)

func TestTableIsCurrent(t *testing.T) {
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile("../gitleaks.go"); !bytes.Equal(got, want) {
		t.Error("gitleaks.go is out of date; run `go generate ./internal/secret`")
	}
}

// Samples come from gitleaks' own patterns and are judged by its own detector, so a mistake in an edit or
// in the analysis shows as a miss.
func TestMasksWhatGitleaksFinds(t *testing.T) {
	const samples = 100
	detector, err := detect.NewDetectorDefaultConfig()
	if err != nil {
		t.Fatal(err)
	}
	rules, scanner := kept(detector.Config), secret.Scanner{Kinds: secret.All}
	total, totalMasked := 0, 0
	for _, rule := range rules {
		generator := sampler(t, rule)
		found, masked, missed := 0, 0, ""
		for range samples {
			text := "a " + generator.Generate(1200)
			for _, finding := range detector.DetectString(text) {
				if finding.RuleID != rule.RuleID {
					continue
				}
				if found++; strings.Contains(secret.Replace(text, scanner.Find(text)), finding.Secret) {
					missed = text
				} else {
					masked++
				}
			}
		}
		// A few random samples read as words, which we let through on purpose.
		if found == 0 || masked*100 < found*95 {
			t.Errorf("%s: masked %d of %d; missed %q", rule.RuleID, masked, found, missed)
		}
		total, totalMasked = total+found, totalMasked+masked
	}
	t.Logf("%d of %d rules; masked %d of the %d samples that gitleaks reports", len(rules), len(detector.Config.Rules), totalMasked, total)
}

// realistic keeps the samples to what people write, and to the halves of rules that changes.go keeps.
var realistic = strings.NewReplacer(
	namePrefix, "", nameSuffix, "_KEY", operator, `(?:=|: | = ")`, terminator, `[ "]`,
	`(?:^|[\\'"\x60\s>=:(,)])`, "", `hooks.slack.com`, `hooks\.slack\.com`, `xoxe.`, `xoxe\.`, `SDK.`, `SDK\.`,
	`\/\\_+\-\r\n`, `\/+`, `new-york-times,`, `nytimes`, `(?i)\b(\d{15,16}`, `facebook=(\d{15,16}`,
	`|[a-fA-F0-9]{40})\b)`, `)\b)`, `|s\.(?i:[a-z0-9]{24})`, "", `\b((?:EAAA|`, `square=((?:EAAA|`,
	`\b(pat[[`, `airtable (pat[[`,
	"(?i)", "", "(?i:", "(?:", // or the samples hold the Kelvin sign and the long s
)

func sampler(t *testing.T, rule config.Rule) *reggen.Generator {
	generator, err := reggen.NewGenerator(realistic.Replace(rule.Regex.String()))
	if err != nil {
		t.Fatal(rule.RuleID, err)
	}
	generator.SetSeed(1)
	return generator
}
