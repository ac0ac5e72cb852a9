package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"failproofai/internal/effect"
	"failproofai/internal/store"
	"failproofai/internal/text"
	"failproofai/internal/undo"
)

// maxChangesShown keeps the question on the same screen as the command that it is about.
const maxChangesShown = 30

func undoCommand() *cobra.Command {
	var list, yes, asJSON bool
	cmd := &cobra.Command{
		Use:   "undo [ID] [paths...]",
		Short: "Bring back files that an agent's command destroyed",
		Long: `Restores the files that were saved before a command deleted or overwrote them.
Paths narrow it to those files and folders. Without an ID, this project's latest save of them is meant.
Whatever the restore would overwrite is saved first, so an undo can be undone.`,
		Example: `  failproofai undo
  failproofai undo --list
  failproofai undo --list 3fa9c2d1b0
  failproofai undo 3fa9c2d1b0 src/app.ts`,
		RunE: func(_ *cobra.Command, args []string) error {
			cwd, err := os.Getwd()
			switch place := effect.Locate(cwd, cwd); {
			case err != nil:
				return fmt.Errorf("the current folder is gone; change to one that exists: %w", err)
			case asJSON && (!list || len(args) > 0):
				return usagef("--json goes with --list, and takes no ID")
			case list && len(args) == 0:
				return listSaves(place, asJSON)
			case list:
				return listSaved(place, args[0])
			default:
				return restoreSave(place, args, yes)
			}
		},
	}
	cmd.Flags().BoolVarP(&list, "list", "l", false, "list all saves, newest first; with an ID, the files in that one")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "restore without asking")
	cmd.Flags().BoolVar(&asJSON, "json", false, "with --list, print JSON")
	return cmd
}

func listSaves(place effect.Place, asJSON bool) error {
	saves, err := undo.List()
	if err == nil && asJSON {
		return printJSON(saves)
	} else if err == nil && len(saves) == 0 {
		fmt.Fprintln(os.Stderr, "No saves. One is made when an agent's command would destroy files that git could not bring back.")
	}
	for _, s := range saves {
		printSave(place, s)
	}
	return err
}

func printSave(place effect.Place, s undo.Save) {
	where := strings.Replace(s.Cwd, place.Home+string(filepath.Separator), "~"+string(filepath.Separator), 1)
	fmt.Printf("%s  %s  %s, %s  %s\n    %s\n", bold.paint(s.ID), dim.paint(s.Time.Local().Format(time.DateTime)),
		text.Count(s.Files, "file"), undo.Size(s.Bytes), dim.paint(where), text.Printable(text.Shorten(s.Command, 200)))
	if s.Lacks != "" {
		fmt.Println("   ", yellow.paint("not saved: "+s.Lacks))
	}
}

func findSave(id string) (undo.Save, error) {
	s, err := undo.Find(id)
	if err != nil {
		err = fmt.Errorf("%w; `failproofai undo --list` lists them", err)
	}
	return s, err
}

func listSaved(place effect.Place, id string) error {
	s, err := findSave(id)
	if err != nil {
		return err
	}
	entries, err := s.Entries()
	for _, e := range entries {
		fmt.Printf("%s %9s  %s\n", e.Mode, undo.Size(e.Size), showEntry(place, e))
	}
	return err
}

func showEntry(place effect.Place, e undo.Entry) string {
	shown := place.Show(e.Path)
	if e.Mode.IsDir() {
		shown += string(filepath.Separator)
	} else if e.IsLink() {
		shown += " -> " + e.Link
	}
	return text.Printable(shown)
}

// chooseSave takes a first argument of four or more hex digits for an ID, and all else for paths.
func chooseSave(place effect.Place, args []string) (s undo.Save, paths []string, err error) {
	id := ""
	if len(args) > 0 && len(args[0]) >= 4 && strings.Trim(args[0], "0123456789abcdef") == "" {
		id, args = args[0], args[1:]
	}
	for _, arg := range args {
		if !filepath.IsAbs(arg) {
			arg = filepath.Join(place.Dir, arg)
		}
		dir, name := filepath.Split(filepath.Clean(arg))
		paths = append(paths, filepath.Join(store.Resolve(dir), name))
	}
	if id != "" {
		s, err = findSave(id)
		return s, paths, err
	}
	if s, err = undo.Latest(place.Dir, paths...); errors.Is(err, undo.ErrUnknown) {
		problem := "nothing was saved in this project"
		if len(args) > 0 {
			problem = "no save of this project holds " + text.List(args)
		}
		err = errors.New(problem + "; `failproofai undo --list` shows the saves of all projects")
	}
	return s, paths, err
}

func restoreSave(place effect.Place, args []string, yes bool) error {
	s, paths, err := chooseSave(place, args)
	if err != nil {
		return err
	}
	plan, err := s.Plan(paths...)
	if err != nil {
		return fmt.Errorf("%w; `failproofai undo --list` shows all saves", err)
	}
	printSave(place, s)
	if len(plan.Changes) == 0 {
		fmt.Println("Nothing to restore: all is as it was saved. `failproofai undo --list` shows earlier saves.")
		return nil
	}
	files := printChanges(place, plan.Changes)
	if !yes {
		if err := confirm("Restore?"); err != nil {
			return err
		}
	}
	overwritten, err := plan.Restore()
	if err == nil {
		fmt.Printf("Restored %s.\n", text.Count(files, "file"))
	}
	if overwritten.ID != "" {
		fmt.Printf("To get back what that overwrote, run `failproofai undo %s`.\n", overwritten.ID)
	}
	if s.InGit > 0 && len(paths) == 0 {
		fmt.Printf("Left to git: %s without uncommitted changes. `git status` shows what became of them.\n", text.Count(s.InGit, "file"))
	}
	return err
}

// printChanges lists overwrites first, as they are what the user must not miss. It counts the files.
func printChanges(place effect.Place, changes []undo.Change) (files int) {
	var overwrites, others []string
	for _, c := range changes {
		if c.Overwrites {
			overwrites = append(overwrites, yellow.paint("overwrite")+" "+showEntry(place, c.Entry))
		} else {
			others = append(others, green.paint("restore  ")+" "+showEntry(place, c.Entry))
		}
		if !c.Mode.IsDir() {
			files++
		}
	}
	fmt.Println()
	for _, line := range append(overwrites, others...)[:min(len(changes), maxChangesShown)] {
		fmt.Println(" ", line)
	}
	if len(changes) > maxChangesShown {
		fmt.Printf("  and %d more (%d of all %d overwrite something)\n", len(changes)-maxChangesShown, len(overwrites), len(changes))
	}
	fmt.Println()
	return files
}
