package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"failproofai/internal/config"
	"failproofai/internal/policy/builtin"
)

// picker is a list of check boxes. The form libraries would add their start-up time to every hook call.
type picker struct {
	checked     []bool
	cursor, top int
}

// pickPolicies lets the user choose on a terminal, starting from the policies in force.
func pickPolicies(cfg *config.Config) (on, off []string, err error) {
	var p picker
	for _, policy := range builtin.Catalogue {
		p.checked = append(p.checked, cfg.EnabledBy(policy) != "")
	}
	cooked, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return nil, nil, err
	}
	fmt.Print("\x1b[?1049h\x1b[?25l") // the alternate screen, without a cursor
	err = p.run(bufio.NewReader(os.Stdin))
	fmt.Print("\x1b[?25h\x1b[?1049l")
	for i, policy := range builtin.Catalogue {
		if p.checked[i] {
			on = append(on, policy.Name)
		} else {
			off = append(off, policy.Name)
		}
	}
	return on, off, errors.Join(err, term.Restore(int(os.Stdin.Fd()), cooked))
}

func (p *picker) run(keys *bufio.Reader) error {
	const ctrlC, ctrlD, escape = 3, 4, 27
	for {
		p.draw()
		key, err := keys.ReadByte()
		if key == escape && keys.Buffered() >= 2 { // an arrow key: escape, a bracket, a letter
			_, _ = keys.ReadByte()
			key, err = keys.ReadByte()
		}
		switch {
		case err != nil || key == ctrlC || key == ctrlD || key == escape || key == 'q':
			return errors.New("cancelled; nothing was changed")
		case key == '\r' || key == '\n':
			return nil
		case key == 'A' || key == 'k':
			p.cursor = max(p.cursor-1, 0)
		case key == 'B' || key == 'j':
			p.cursor = min(p.cursor+1, len(p.checked)-1)
		case key == ' ':
			p.checked[p.cursor] = !p.checked[p.cursor]
		case key == 'a':
			p.checked = slices.Repeat([]bool{slices.Contains(p.checked, false)}, len(p.checked))
		}
	}
}

func (p *picker) draw() {
	width, height, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || height < 7 {
		width, height = 80, 24
	}
	rows := min(height-6, len(p.checked))
	p.top = min(max(p.top, p.cursor-rows+1), p.cursor, len(p.checked)-rows)
	lines := []string{bold.paint("Choose policies") + dim.paint("  ↑↓ move, space toggles, a all, enter installs, q quits"), ""}
	for i := p.top; i < p.top+rows; i++ {
		policy, box := builtin.Catalogue[i], "[ ]"
		if p.checked[i] {
			box = "[x]"
		}
		line := fmt.Sprintf("%.*s", max(width-3, 0), fmt.Sprintf("%s %-33s %s", box, policy.Name, policy.Description))
		if i == p.cursor {
			lines = append(lines, cyan.paint("> "+line))
		} else {
			lines = append(lines, "  "+line)
		}
	}
	current := builtin.Catalogue[p.cursor]
	lines = append(lines, "", dim.paint(fmt.Sprintf("%d of %d: %s", p.cursor+1, len(p.checked), current.Category)), fmt.Sprintf("%.*s", 2*width-1, current.Description))
	fmt.Print("\x1b[H", strings.Join(lines, "\x1b[K\r\n"), "\x1b[J")
}
