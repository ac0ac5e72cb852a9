package effect

import (
	"slices"
	"strings"

	"failproofai/internal/store"
)

const (
	dropsDatabase  = "drops a database or all that is in it"
	resetsDatabase = "resets a database, deleting its data"
	redisOptions   = "-h -p -t -a -n -u -s -r -i -d -D -X --user --pass --name --sni --cacert^ --cacertdir --cert^ --key^ --cluster+"
)

// databaseTools are database clients and migration tools.
var databaseTools = []program{
	{names: "cockroach", options: "-e --execute -f --file --url --host", does: func(r *run) { r.sqlClient("-e --execute", "-f --file") }},
	{names: "psql pgcli", options: "-c --command -f --file -d --dbname -h --host -p --port -U --username -v --set -o> --output> -F -P -L -R -T",
		does: func(r *run) { r.sqlClient("-c --command", "-f --file") }},
	{names: "mysql mariadb mycli", options: "-e --execute -h --host -P --port -u --user -p? -D --database -S --socket --defaults-file^ --defaults-extra-file^",
		does: func(r *run) { r.sqlClient("-e --execute", "") }},
	{names: "clickhouse-client clickhouse sqlcmd snowsql usql cqlsh trino", options: "-q -Q --query -c -e --execute -i -f --file -h --host -u --user -S -U -P -d",
		does: func(r *run) { r.sqlClient("-q -Q --query -c -e --execute", "-i -f --file") }},
	{names: "sqlite sqlite3 duckdb litecli", style: singleDash, options: "--cmd --c --s --f --init --separator --newline --nullvalue", does: sqlite},
	{names: "mongo mongosh", options: "--eval -f --file --host --port -u -p", does: func(r *run) {
		code := strings.Join(r.values("--eval"), ";") + r.reveal(r.Stdin, notOwn)
		code = strings.Join(strings.Fields(code), "")
		if slices.ContainsFunc([]string{".dropDatabase(", ".drop()", ".deleteMany({})", ".remove({})"}, func(call string) bool { return strings.Contains(code, call) }) {
			r.note(Irreversible, "drops or empties a database or collection")
		}
	}},
	{names: "redis-cli valkey-cli keydb-cli", options: redisOptions, does: func(r *run) {
		for line := range strings.Lines(strings.ToUpper(r.operand(0) + "\n" + r.Stdin)) {
			if words := strings.Fields(line); len(words) > 0 && hasWord("FLUSHALL FLUSHDB", words[0]) {
				r.note(Irreversible, "deletes every key")
			}
		}
	}},
	{names: "etcdctl", operands: allData, facts: []rule{{"del --prefix|--from-key", Irreversible, "deletes a whole range of keys"}}},
	{names: "dropdb pg_dropcluster", operands: allData, facts: []rule{{"", Irreversible, dropsDatabase}}},
	{names: "mysqladmin mariadb-admin", options: "-h -P -u -p?", operands: allData, facts: []rule{{"drop", Irreversible, dropsDatabase}}},
	{names: "pg_restore", options: "-d --dbname -h -p -U -j -f>", facts: []rule{{"-c|--clean -d|--dbname", Irreversible, resetsDatabase}}},
	{names: "mongorestore", facts: []rule{{"--drop", Irreversible, resetsDatabase}}},
	{names: "prisma", options: "--schema --file", does: func(r *run) { r.sqlClient("", "--file") }, facts: []rule{
		{"migrate reset", Irreversible, resetsDatabase}, {"db push --force-reset|--accept-data-loss", Irreversible, resetsDatabase},
	}},
	{names: "supabase", options: "--workdir", operands: allData, facts: []rule{
		{"db reset", Irreversible, resetsDatabase}, {"projects delete", Irreversible, deletesCloud}, {"stop --no-backup", Irreversible, deletesVolumes},
	}},
	{names: "rails rake", options: "-e", dry: "-n -T -D -h --tasks", operands: allData, facts: []rule{
		{"... db:drop*|db:reset*|db:purge*|db:migrate:reset|db:schema:load|db:truncate_all|db:seed:replant", Irreversible, resetsDatabase},
	}},
	{names: "wp drush", operands: allData, facts: []rule{{"db reset|drop|clean", Irreversible, dropsDatabase}, {"sql:drop|sql-drop", Irreversible, dropsDatabase}}},
	{names: "kafka-topics kafka-topics.sh", operands: allData, facts: []rule{{"--delete", Irreversible, "deletes a topic and its messages"}}},
	{names: "sail", operands: allData, facts: []rule{{"... migrate:fresh|migrate:reset|migrate:refresh|db:wipe", Irreversible, resetsDatabase}}},
	{names: "artisan", operands: allData, dry: "--pretend", facts: []rule{{"migrate:fresh|migrate:reset|migrate:refresh|db:wipe", Irreversible, resetsDatabase}}},
	{names: "console symfony", operands: allData, facts: []rule{{"... doctrine:database:drop|doctrine:schema:drop|d:d:d", Irreversible, dropsDatabase}}},
	{names: "manage.py django-admin django", options: "--settings", operands: allData, facts: []rule{
		{"flush|reset_db|reset_schema", Irreversible, resetsDatabase}, {"migrate * zero", Irreversible, resetsDatabase},
	}},
	{names: "alembic", options: "-c -n -x", dry: "--sql", operands: allData, facts: []rule{{"downgrade base", Irreversible, resetsDatabase}}},
	{names: "mix", operands: allData, facts: []rule{{"ecto.drop|ecto.reset", Irreversible, dropsDatabase}, {"hex.publish", Publishes, publishes}}},
	{names: "sequelize sequelize-cli typeorm mikro-orm", options: "-d", operands: allData, facts: []rule{
		{"db:drop|db:migrate:undo:all|db:seed:undo:all|schema:drop|schema:fresh|migration:fresh", Irreversible, dropsDatabase},
	}},
	{names: "typeorm", sub: "query", does: func(r *run) { r.sql(strings.Join(r.Operands, ";"), true) }},
	{names: "knex", operands: allData, facts: []rule{{"migrate:rollback --all", Irreversible, resetsDatabase}}},
	{names: "drizzle-kit", operands: allData, facts: []rule{{"push --force", Irreversible, "applies schema changes that delete data"}}},
	{names: "flyway liquibase", style: singleDash, operands: allData, facts: []rule{{"... clean|dropAll|drop-all", Irreversible, dropsDatabase}}},
	{names: "dbmate goose migrate diesel sqlx atlas", style: singleDash, options: "--path --database --dir --url", operands: allData, facts: []rule{
		{"... down-to 0", Irreversible, resetsDatabase},
	}, does: migrates},
	{names: "turso pscale neonctl neon", operands: allData, facts: []rule{{"db|database|databases|projects destroy|delete", Irreversible, dropsDatabase}},
		does: func(r *run) { r.sql(strings.Join(after(r.Operands, 3), ";")+r.Stdin, true) }},
}

// migrates is for tools whose command may follow a driver and an address. Only golang-migrate's
// `down` undoes everything when it is given no number.
func migrates(r *run) {
	r.opaque = true
	if r.fits("... drop|reset|clean") && !r.fits("... create|new|add|generate|diff ... drop|reset|clean") {
		r.note(Irreversible, dropsDatabase)
	} else if r.Name == "migrate" && last(r.Operands) == "down" {
		r.note(Irreversible, resetsDatabase)
	}
}

func (r *run) sqlClient(statementOptions, fileOptions string) {
	r.sql(strings.Join(r.sqlGiven(statementOptions, fileOptions), "\n;"), true)
}

// sqlGiven is the text that a client gets in options, on standard input and from files.
func (r *run) sqlGiven(statementOptions, fileOptions string) []string {
	texts := append(r.values(statementOptions), r.Stdin)
	for _, file := range r.values(fileOptions) {
		texts = append(texts, r.read(file))
	}
	return texts
}

// sqlite keeps its data in a file, which in the project is no more than any other file there.
func sqlite(r *run) {
	file := r.locate(r.operand(0), File{})
	inMemory := r.operand(0) == "" || r.operand(0) == ":memory:"
	local := inMemory || !r.Remote && (store.Within(file.Path, r.Place.Project) || r.Place.Scratch(file.Path))
	texts := slices.Concat(after(r.Operands, 1), r.sqlGiven("--cmd --c --s", "--f --init"))
	op := Read
	if r.sql(strings.Join(texts, ";"), !local) {
		op = Edit
	}
	if !inMemory {
		r.touch(r.operand(0), File{Op: op})
	}
}

// sql notes what some statements would do, and reports whether any destroys data.
func (r *run) sql(text string, beyondCheckout bool) (destroys bool) {
	for _, words := range sqlStatements(r.reveal(text, notOwn)) {
		verb, object := words[0], ""
		if len(words) > 1 {
			object = words[1]
		}
		detail, wholesale := "", true
		switch {
		case verb == "ALTER" && object == "TABLE":
			r.note(AltersSchema, "alters a table")
		case verb == "DROP":
			detail, wholesale = "drops a "+strings.ToLower(object), hasWord("DATABASE SCHEMA TABLE KEYSPACE OWNED", object)
		case verb == "TRUNCATE":
			detail = "empties a table"
		case verb == "DELETE" && takesEveryRow(words):
			detail = "deletes every row of a table"
		case verb == "UPDATE" && takesEveryRow(words):
			detail, wholesale = "overwrites every row of a table", false
		}
		if detail == "" {
			continue
		}
		destroys = true
		if r.note(DestructiveSQL, detail); wholesale && beyondCheckout {
			r.note(Irreversible, detail)
		}
	}
	return destroys
}

// takesEveryRow is true without a condition, and with `WHERE true` or `WHERE 1=1`.
func takesEveryRow(words []string) bool {
	i := slices.Index(words, "WHERE")
	return i < 0 || hasWord("TRUE 1 1=1", strings.Join(words[i+1:], "="))
}

// sqlStatements splits text into statements of upper-case words. It leaves out strings, comments,
// clients' own commands, and what stands in parentheses or in a leading WITH.
func sqlStatements(text string) (statements [][]string) {
	var words []string
	end := func() {
		if len(words) > 0 && words[0] == "WITH" {
			words = words[max(0, slices.IndexFunc(words, func(w string) bool { return hasWord("SELECT INSERT UPDATE DELETE", w) })):]
		}
		if len(words) > 0 {
			statements = append(statements, words)
		}
		words = nil
	}
	skipTo := func(skip int, closer string) { _, text, _ = strings.Cut(text[skip:], closer) }
	for depth := 0; text != ""; {
		n := strings.IndexFunc(text, func(c rune) bool { return !isWordByte(byte(min(c, 0x7f))) })
		if n < 0 {
			n = len(text)
		}
		switch c := text[0]; {
		case n > 0:
			if word := strings.ToUpper(text[:n]); word == "GO" && depth == 0 {
				end()
			} else if depth == 0 {
				words = append(words, word)
			}
			text = text[n:]
		case c == '\'' || c == '"' || c == '`':
			skipTo(1, text[:1])
		case strings.HasPrefix(text, "--") || len(words) == 0 && (c == '\\' || c == '.' || c == '#') && strings.Contains(text, "\n"):
			skipTo(1, "\n")
		case strings.HasPrefix(text, "/*"):
			skipTo(2, "*/")
		case strings.HasPrefix(text, "$$") && slices.Equal(words, []string{"DO"}): // a block that runs now
			text, words = strings.TrimPrefix(strings.TrimSpace(text[2:]), "BEGIN"), nil
		case strings.HasPrefix(text, "$$"):
			skipTo(2, "$$")
		default:
			if text = text[1:]; c == ';' {
				depth = 0
				end()
			} else if c == '(' {
				depth++
			} else if c == ')' {
				depth = max(0, depth-1)
			}
		}
	}
	end()
	return statements
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
