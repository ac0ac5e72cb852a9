package export

import (
	"net/url"
	"testing"
)

func FuzzParsePairs(f *testing.F) {
	f.Add("Basic a+b==")
	f.Add(" 100%, ü\n")
	f.Fuzz(func(t *testing.T, value string) {
		_, _ = parsePairs(value, "raw")
		pairs, err := parsePairs("a=1, key = "+url.PathEscape(value)+",", "encoded")
		if err != nil || len(pairs) != 2 || pairs["key"] != value {
			t.Errorf("%q came back as %q, %v", value, pairs, err)
		}
	})
}
