// Package version holds the release that this binary was built from.
package version

// Stamp is set by the release build. It is empty in a build from source.
var Stamp string
