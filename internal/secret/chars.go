package secret

import "strings"

func isDigit(c byte) bool   { return '0' <= c && c <= '9' }
func isUpper(c byte) bool   { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool   { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool  { return isLower(c | 0x20) }
func isAlnum(c byte) bool   { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool     { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }
func isWord(c byte) bool    { return isAlnum(c) || c == '_' }
func isURLSafe(c byte) bool { return isWord(c) || c == '-' }
func isBase64(c byte) bool  { return isAlnum(c) || c == '+' || c == '/' }
func isQuote(c byte) bool   { return c == '"' || c == '\'' || c == '`' }
func isPadding(c byte) bool { return c <= ' ' || c == '\\' || isQuote(c) }

func isVowel(c byte) bool    { return strings.IndexByte("aeiouy", c|0x20) >= 0 }
func isOperator(c byte) bool { return strings.IndexByte("=>:|?,", c) >= 0 }

// isTokenByte reports whether any provider's token can hold c.
func isTokenByte(c byte) bool { return isURLSafe(c) || strings.IndexByte(".+/=~%:|@", c) >= 0 }

// skip returns the end of the run of a class of bytes that starts at a place.
func skip(text string, at int, class func(byte) bool) int {
	for at < len(text) && class(text[at]) {
		at++
	}
	return at
}

// maxBack bounds every look backwards.
const maxBack = 300

// skipBack returns the start of the run that ends at a place.
func skipBack(text string, at int, class func(byte) bool) int {
	for limit := max(0, at-maxBack); at > limit && class(text[at-1]); {
		at--
	}
	return at
}

// lineBefore is the part of a line that precedes a place.
func lineBefore(text string, at int) string {
	before := text[max(0, at-maxBack):at]
	return before[strings.LastIndexByte(before, '\n')+1:]
}

func all(s string, class func(byte) bool) bool { return skip(s, 0, class) == len(s) }

func has(s string, class func(byte) bool) bool {
	return !all(s, func(c byte) bool { return !class(c) })
}

// containsFold reports whether s holds a lower-case word in any case.
func containsFold(s, word string) bool {
	for i := 0; i+len(word) <= len(s); i++ {
		if s[i]|0x20 == word[0]|0x20 && strings.EqualFold(s[i:i+len(word)], word) {
			return true
		}
	}
	return false
}

func containsAnyFold(s string, words ...string) bool {
	for _, word := range words {
		if containsFold(s, word) {
			return true
		}
	}
	return false
}

// startsWord is a word boundary that also sees through `\n`, `\u003d`, `%3D` and a terminal's colour codes.
func startsWord(text string, at int) bool {
	if at == 0 || !isAlnum(text[at-1]) {
		return true
	}
	endsWith := func(opening string, digits int) bool {
		return at >= digits && strings.HasSuffix(text[:at-digits], opening) && all(text[at-digits:at], isHex)
	}
	if at >= 2 && text[at-2] == '\\' || endsWith("%", 2) || endsWith(`\u`, 4) {
		return true
	}
	if c := text[at-1]; c != 'm' && c != 'K' {
		return false
	}
	return strings.HasSuffix(text[:skipBack(text, at-1, func(c byte) bool { return isDigit(c) || c == ';' })], "[")
}
