package effect

import (
	"strings"
)

// words is a program's arguments, read as that program reads them.
type words struct {
	// Subcommand and Operands are the words that are no options.
	Subcommand []string
	Operands   []string

	options []option
	dashes  int // how many operands stand before "--", or -1
	unsure  int // how many of the first operands each follow an unlisted option, whose value they may be
}

type option struct {
	name, value string
	role        byte
}

// The roles of an option's value, written after its name in program.options.
const (
	plainValue    = 0
	readsValue    = '<'
	writesValue   = '>'
	usesValue     = '^'
	twoValues     = '+'
	attachedValue = '?' // optional, and only in the same word
)

// hasWord reports whether a list with spaces between its words holds one.
func hasWord(list, word string) bool {
	for rest := list; word != ""; {
		i := strings.Index(rest, word)
		if i < 0 {
			return false
		}
		start := len(list) - len(rest) + i
		if rest = rest[i+len(word):]; (start == 0 || list[start-1] == ' ') && (rest == "" || rest[0] == ' ') {
			return true
		}
	}
	return false
}

func roleOf(spec, name string) (role byte, takesValue bool) {
	for entry := range strings.FieldsSeq(spec) {
		switch rest, ok := strings.CutPrefix(entry, name); {
		case ok && rest == "":
			return plainValue, true
		case ok && len(rest) == 1 && strings.ContainsAny(rest, "<>^+?"):
			return rest[0], true
		}
	}
	return plainValue, false
}

// optionStyle is how a program tells options from operands.
type optionStyle int

const (
	gnu        optionStyle = iota // bundled letters, anywhere among the operands
	leading                       // the same, but only before the first operand
	singleDash                    // whole words after one dash or two
	noOptions
)

func parseWords(args []string, spec string, style optionStyle, stopAtOperand bool) words {
	w, unlisted := words{dashes: -1}, false
	next := func() (value string) {
		if len(args) > 0 {
			value, args = args[0], args[1:]
		}
		return value
	}
	add := func(name, value string, attached bool) (took bool) {
		role, took := roleOf(spec, name)
		if took && !attached && role != attachedValue {
			value = next()
		}
		if role == twoValues {
			value = next()
		}
		w.options, unlisted = append(w.options, option{name, value, role}), !took && !attached
		return took
	}
	for len(args) > 0 && style != noOptions {
		switch arg := args[0]; {
		case arg == "--":
			w.dashes = len(w.Operands)
			w.Operands = append(w.Operands, args[1:]...)
			return w
		case len(arg) < 2 || arg[0] != '-':
			if stopAtOperand || style == leading {
				w.Operands = args
				return w
			}
			if unlisted && w.unsure == len(w.Operands) {
				w.unsure++
			}
			w.Operands, unlisted = append(w.Operands, next()), false
		case arg[1] == '-' || style == singleDash:
			name, value, attached := strings.Cut(strings.TrimLeft(next(), "-"), "=")
			add("--"+name, value, attached)
		default:
			for letters := next()[1:]; letters != ""; letters = letters[1:] {
				if add("-"+letters[:1], strings.TrimPrefix(letters[1:], "="), len(letters) > 1) {
					break
				}
				w.options[len(w.options)-1].value = ""
			}
		}
	}
	w.Operands = append(w.Operands, args...)
	return w
}

// Has reports whether one of some options is given, and not as `--name=false`.
func (w *words) Has(names string) bool {
	for _, o := range w.options {
		if hasWord(names, o.name) && o.value != "false" {
			return true
		}
	}
	return false
}

func (w *words) values(names string) (values []string) {
	for _, o := range w.options {
		if hasWord(names, o.name) {
			values = append(values, o.value)
		}
	}
	return values
}

// value is the last value of some options, or "".
func (w *words) value(names string) string { return last(w.values(names)) }

func (w *words) operand(i int) string {
	if i < len(w.Operands) {
		return w.Operands[i]
	}
	return ""
}

func last(list []string) string {
	if len(list) == 0 {
		return ""
	}
	return list[len(list)-1]
}

func after(list []string, n int) []string { return list[min(n, len(list)):] }
