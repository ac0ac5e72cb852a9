package builtin

var savers = stopGates
