package script

import (
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-sourcemap/sourcemap"

	"failproofai/internal/store"
)

// locateStack finds the innermost frame of a stack that is in the user's files, as "file:line", or "".
func locateStack(sourceMap []byte, entry, stack string) string {
	locate := locator(sourceMap, entry)
	for _, frame := range regexp.MustCompile(`<eval>:(\d+):(\d+)`).FindAllStringSubmatch(stack, -1) {
		line, _ := strconv.Atoi(frame[1])
		column, _ := strconv.Atoi(frame[2])
		if place := locate(line, column-1); place != "" {
			return place
		}
	}
	return ""
}

// locator maps a bundle's lines, from 1, and columns, from 0, to "file:line". Our own code gives "".
func locator(sourceMap []byte, entry string) func(line, column int) string {
	mapping, err := sourcemap.Parse("", sourceMap)
	return func(line, column int) string {
		if err != nil {
			return ""
		}
		file, _, line, _, _ := mapping.Source(line, column)
		if unescaped, err := url.PathUnescape(file); err == nil {
			file = unescaped
		}
		return show(entry, file, line)
	}
}

// show writes a place that esbuild named, or gives "" for one in our own code.
func show(entry, file string, line int) string {
	if file == "" || file == "<stdin>" || strings.HasPrefix(file, namespace+":") {
		return ""
	}
	if !filepath.IsAbs(file) {
		file = filepath.Join(baseDir(entry), file)
	}
	return fmt.Sprintf("%s:%d", store.Abbreviate(file), line)
}
