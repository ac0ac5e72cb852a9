package effect

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"failproofai/internal/shell"
)

// Unpacking is an archive whose members would replace the files of their names.
type Unpacking struct {
	Zip          bool     // or else tar
	Archive, Dir string   // absolute
	Members      []string // none means all
	Strip        int      // how many leading folders each name loses
	Flat         bool     // each loses them all
}

// archivers are the programs that pack, unpack, compress and encrypt.
var archivers = []program{
	{names: "tar gtar bsdtar", style: noOptions, does: tar},
	{names: "zip", options: "-b -n -t -P", does: func(r *run) {
		end := slices.IndexFunc(r.Args, func(arg string) bool { return hasWord("-x --exclude -i --include", arg) })
		if end >= 0 {
			r.words = parseWords(r.Args[:end], r.spec, gnu, false)
		}
		r.packs(r.operand(0), after(r.Operands, 1), r.Has("-m --move"))
	}},
	{names: "7z 7za 7zz rar", does: func(r *run) {
		if r.opaque = true; r.operand(0) == "a" {
			r.packs(r.operand(1), after(r.Operands, 2), false)
		}
	}},
	{names: "unzip", options: "-d -x -P", operands: []Op{Read, data}, does: func(r *run) {
		if r.opaque = true; r.Has("-o") && !r.Has("-n -l -t -p -c -v -Z") {
			r.unpacks(Unpacking{Zip: true, Archive: r.operand(0), Dir: orHere(r.value("-d")), Members: after(r.Operands, 1), Flat: r.Has("-j")})
		}
	}},
	{names: "gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd pigz lz4", options: "-S -T -o>", does: func(r *run) {
		keeps := r.Has("-c --stdout -k --keep -l -t") || strings.Contains(r.Name, "zstd")
		if r.out = r.filtered(r.Stdin + r.operandFiles(allRead)); !keeps {
			r.each(File{Op: Move})
		}
		for _, file := range r.Operands {
			if r.Has("-f --force") && !r.Has("-c --stdout") && (r.Has("-d --decompress") || strings.Contains(r.Name, "un")) {
				r.write(Write, strings.TrimSuffix(file, path.Ext(file)), r.out)
			}
		}
		r.Inert = r.Has("-c --stdout") || len(r.Operands) == 0
	}},
	{names: "gpg gpg2", options: "-o> --output> -r --recipient -u --local-user --keyserver --homedir --passphrase --passphrase-file^", operands: allRead,
		facts: []rule{{"--export-secret-keys|--export-secret-key|--export-secret-subkeys", PrintsToken, "a private GPG key"}}},
	{names: "age", options: "-o> --output> -r -R^ -i^ --identity^", operands: allRead},
}

func (r *run) packs(archive string, members []string, removes bool) {
	for _, member := range members {
		if r.touch(member, File{Op: Read, Recursive: true}); removes {
			r.touch(member, File{Op: Move, Recursive: true})
		}
	}
	r.write(Write, archive, shell.Unknown)
}

func tar(r *run) {
	args := slices.Clone(r.Args)
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") { // the old form, in which values follow all the letters
		letters := args[0]
		if args[0] = "-" + strings.ReplaceAll(letters, "f", ""); strings.Contains(letters, "f") {
			args = slices.Insert(args, 1, "-f")
		}
	}
	r.words = parseWords(args, "-f --file -C --directory -T --files-from -X --exclude-from --exclude --strip-components --strip --transform -I --owner --group", gnu, false)
	archive := r.value("-f --file")
	if archive != "" && archive != "-" {
		archive = r.sh.Abs(archive)
	}
	r.sh = r.in(r.value("-C --directory"))
	if r.Has("-c --create -r --append -u --update") {
		r.packs(archive, r.Operands, r.Has("--remove-files"))
		return
	}
	r.out = r.filtered(r.Stdin + r.read(archive))
	if source := r.leading(r.Stdin); source.kind == fileContent && (archive == "" || archive == "-") {
		archive = source.name
	}
	if r.Inert = !r.Has("-x --extract --get") || r.Has("-O --to-stdout"); !r.Inert {
		r.opaque = true
		r.each(File{Op: Write})
		r.rewritesOwnFiles([]string{r.sh.Dir})
		if strip, _ := strconv.Atoi(r.value("--strip-components --strip")); !r.Has("-k --keep-old-files --skip-old-files") {
			r.unpacks(Unpacking{Archive: archive, Dir: ".", Members: r.Operands, Strip: max(strip, 0)})
		}
	}
}

// unpacks records an unpacking whose paths are still as the command spells them.
func (r *run) unpacks(u Unpacking) {
	archive, dir := r.locate(u.Archive, File{}), r.locate(u.Dir, File{})
	if r.Remote || r.dry || u.Archive == "" || archive.Vague || dir.Vague {
		return
	}
	// A member that is not known, or that could pass for an option, must not reach the program that lists them.
	if slices.ContainsFunc(u.Members, func(name string) bool { return !shell.Known(name) || strings.HasPrefix(name, "-") }) {
		u.Members = nil
	}
	u.Archive, u.Dir = archive.Path, dir.Path
	r.Unpackings = append(r.Unpackings, u)
}
