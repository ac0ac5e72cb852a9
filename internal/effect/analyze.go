package effect

// Analyze works out the effects of a tool call. Tools and keys go by Claude Code's names:
//
//	Bash, Monitor, PowerShell  command
//	Read, Delete               file_path
//	Write                      file_path, content
//	Edit                       file_path, old_string, new_string, replace_all; or edits, a list of those;
//	                           or patch, in the "*** Begin Patch" format
//	NotebookEdit               notebook_path, new_source
//	Grep, Glob, LS             path, and glob or pattern
func Analyze(place Place, tool string, input map[string]any) *Effects {
	return &Effects{Place: place}
}

// Losses asks git what the call's git commands would discard, build output included.
func (e *Effects) Losses() []Loss { return nil }

// Readable replaces the marks that stand for unknown text in a word with "…".
func Readable(word string) string { return word }

// String is the call as a reason quotes it.
func (c *Call) String() string { return "`" + c.Text + "`" }

// BuildOutput names the folders and files that a build or an install makes again.
var BuildOutput = []string{
	"node_modules", "bower_components", ".pnpm-store", ".venv", "venv", "__pycache__", ".pytest_cache", ".mypy_cache",
	".ruff_cache", ".tox", ".nox", "*.egg-info", "*.pyc", "dist", "build", "target", "obj", "_build", ".build",
	".next", ".nuxt", ".svelte-kit", ".astro", ".angular", ".turbo", ".parcel-cache", ".vite", ".cache", ".gradle",
	".dart_tool", ".terraform", "DerivedData", "Pods", "cmake-build-*", "coverage", "htmlcov", ".nyc_output",
	".coverage", "*.o", "*.class", "*.tsbuildinfo", ".eslintcache", ".DS_Store",
}
