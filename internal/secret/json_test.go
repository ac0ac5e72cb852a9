package secret

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func FuzzDocument(f *testing.F) {
	for _, seed := range []string{`""`, `{"a":[1,{"b":"\ud83d"}],"a":null}`, "\"\xff\"", `["` + begin + `","` + lines[0] + `"]`, `{"type":"x"}`, `[`} {
		f.Add(seed)
	}
	lenient := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	// The token's first letter is escaped, so only a decoded text shows it.
	last := `,"","","\u0067` + github[1:] + `"]`
	f.Fuzz(func(t *testing.T, value string) {
		raw := jsontext.Value("[" + value + last)
		doc, err := ParseJSON(raw)
		if !raw.IsValid(lenient...) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		masked, found := doc.Mask(&Scanner{Kinds: All})
		if !masked.IsValid(lenient...) || strings.HasSuffix(string(masked), last) {
			t.Fatalf("got %s", masked)
		}
		if want := "[" + value + `,"","","[REDACTED:github-pat]"]`; len(found) == 1 && found[0].Label == "github-pat" && string(masked) != want {
			t.Fatalf("got %s, want %s", masked, want)
		}
	})
}
