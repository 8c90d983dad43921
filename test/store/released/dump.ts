import Database from "better-sqlite3";

/** A database as SQL text, with its row ids and the tables in which FTS keeps its index. */
export function dump(file: string) {
  const sqlite = new Database(file);
  const column = (sql: string) => sqlite.prepare(sql).pluck().all() as string[];
  const definitions = (types: string) =>
    column(`SELECT sql || ';' FROM sqlite_schema WHERE type IN (${types}) AND sql IS NOT NULL
      AND name NOT LIKE 'sqlite_%' AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')`);

  const tables = sqlite
    .prepare(`SELECT name, type, wr FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'shadow')
      AND name <> 'sqlite_schema' ORDER BY name = 'sqlite_sequence', name`)
    .all() as { name: string; type: string; wr: number }[];
  const rows = tables.flatMap(({ name, type, wr: hasNoRowId }) => {
    const names = [
      ...(hasNoRowId ? [] : ["rowid"]),
      ...column(`SELECT name FROM pragma_table_info('${name}')`),
    ];
    const values = column(
      `SELECT ${names.map((each) => `quote("${each}")`).join(" || ', ' || ")} FROM ${name}`,
    );
    // SQLite fills these itself.
    const clearing = type === "shadow" || name === "sqlite_sequence" ? [`DELETE FROM ${name};`] : [];
    if (values.length === 0) return clearing;
    const list = values.map((row) => `  (${row})`).join(",\n");
    return [...clearing, `INSERT INTO ${name} ("${names.join('", "')}") VALUES\n${list};`];
  });

  const pageSize = `PRAGMA page_size = ${String(sqlite.pragma("page_size", { simple: true }))};`;
  const schema = [definitions("'table'"), definitions("'index', 'trigger', 'view'")] as const;
  sqlite.close();
  return [
    pageSize,
    "PRAGMA foreign_keys = OFF;",
    "BEGIN;",
    ...schema[0],
    ...rows,
    ...schema[1],
    "COMMIT;\n",
  ].join("\n");
}

export function restore(sql: string, file: string) {
  // Only this mode lets a script write to the tables of FTS.
  new Database(file).unsafeMode().exec(sql).close();
}
