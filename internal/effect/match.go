package effect

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

func globSelection(pattern string) *Selection {
	return &Selection{Narrow: pattern != "*", Names: []string{path.Base(pattern)}, Match: func(rel string, _ fs.FileMode) bool {
		return matches(pattern, rel) && (!strings.HasPrefix(path.Base(rel), ".") || strings.HasPrefix(path.Base(pattern), "."))
	}}
}

func matches(pattern, name string) bool {
	if !strings.ContainsAny(pattern, `*?[\`) {
		return pattern == name
	}
	ok, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	return ok
}

// matchesAcross is matches for patterns in which "*" also matches a slash.
func matchesAcross(pattern, name string) bool {
	return matches(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
}

// MatchesAny reports whether a name matches one of some glob patterns.
func MatchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, name) })
}

// MatchesAnyAcross is MatchesAny for patterns in which "*" also matches a slash.
func MatchesAnyAcross(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matchesAcross(pattern, name) })
}
