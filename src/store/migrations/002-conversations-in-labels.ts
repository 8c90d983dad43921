import type Sqlite from "better-sqlite3";

/**
 * The second half of migration 002. Labels used to say only `workspace` for a public channel. Each now gets the
 * conversations that its row came from, so that the row is hidden if one of them turns private.
 */
export function keepConversationsInLabels(sqlite: Sqlite.Database): void {
  // `more` is audiences with spaces between, or null. Inside JSON, a label is an array.
  const union = (label: string[], more: string | null): string[] =>
    [...new Set([...label, ...(more ?? "").split(" ")])].filter(Boolean).sort();
  sqlite.function("label_with", (label: string, more: string | null) =>
    union(label.split(" "), more).join(" "),
  );
  sqlite.function("array_with", (label: string, more: string | null) =>
    JSON.stringify(union(JSON.parse(label), more)),
  );
  for (const script of [OWN_CONVERSATION, TASKS, ITEMS, MEMORY_INDEX]) sqlite.exec(script);
}

const addOwnConversation = (table: string): string => `
UPDATE ${table} SET label = label_with(label, conversation)
WHERE NOT instr(' ' || label || ' ', ' ' || conversation || ' ');`;

const addInJson = (column: string, path: string, more: string): string =>
  `${column} = json_set(${column}, '${path}', json(array_with(${column} -> '${path}', ${more})))`;

/** The search index needs no change for entries: its scopes have always named their conversations. */
const OWN_CONVERSATION = `
${["entries", "audit", "releases"].map(addOwnConversation).join("")}
UPDATE runs SET ${addInJson("state", "$.inheritance.label", "conversation")};
UPDATE schedules SET ${addInJson("inherited", "$.label", "conversation")};
UPDATE summaries SET label = label_with(label, (
  SELECT group_concat(label, ' ') FROM (
    SELECT DISTINCT label FROM entries
    WHERE workspace = summaries.workspace AND stream = 'main' AND position <= through AND kind != 'deleted')))
WHERE stream = 'main';
`;

const TASKS = `
CREATE TEMP TABLE task_origins AS
SELECT workspace, number, 'T-' || number AS task, workspace || ':T-' || number AS run, concat_ws(' ', conversation, (
  SELECT group_concat(entries.conversation, ' ') FROM citations JOIN entries USING (ref)
  WHERE holder = tasks.workspace || ':T-' || number)) AS more
FROM tasks;

UPDATE tasks SET label = label_with(label, more) FROM task_origins AS origin
WHERE origin.workspace = tasks.workspace AND origin.number = tasks.number;
UPDATE task_events SET label = label_with(label, more) FROM task_origins AS origin
WHERE origin.workspace = task_events.workspace AND origin.number = task_events.task;
UPDATE files SET label = label_with(label, more) FROM task_origins AS origin
WHERE origin.workspace = files.workspace AND origin.task = files.task;
UPDATE web_permits SET label = label_with(label, more) FROM task_origins AS origin
WHERE origin.workspace = web_permits.workspace AND origin.task = web_permits.task AND kind = 'host';
UPDATE runs SET ${addInJson("state", "$.inheritance.label", "more")} FROM task_origins WHERE run = runs.id;
DROP TABLE task_origins;

-- A diverted Task is as private as its result.
UPDATE tasks SET label = label_with(label, (SELECT label FROM entries WHERE id = result_entry))
WHERE diversion IS NOT NULL;
`;

/**
 * Only the audit trail tells where an item was written, and whether a release widened it. Where retention has
 * purged that record, the item gets only those conversations of its sources that are still public.
 */
const ITEMS = `
WITH writes AS MATERIALIZED (
  SELECT run, conversation, max(outcome = 'approved') AS was_released FROM audit
  WHERE outcome IN ('admitted', 'approved')
    AND (title GLOB 'keep a memory *' OR title GLOB 'change the facts *' OR title GLOB 'save a skill *')
  GROUP BY run
),
revisions AS MATERIALIZED (
  SELECT ref, workspace, sources, conversation
  FROM item_revisions JOIN items USING (ref) LEFT JOIN writes USING (run)
  WHERE was_released IS NOT 1 AND NOT (is_removed AND number = revision)
),
origins (ref, workspace, is_audited, audience) AS (
  SELECT ref, workspace, true, conversation FROM revisions
  UNION
  SELECT ref, workspace, conversation IS NOT NULL, audience.value
  FROM revisions, json_each(sources) AS source, json_each(source.value, '$.label') AS audience
),
additions AS (
  SELECT ref, group_concat(audience, ' ') AS more FROM origins
  WHERE is_audited OR (workspace, audience) IN (SELECT workspace, id FROM conversations WHERE is_public)
  GROUP BY ref
)
UPDATE items SET label = label_with(label, more) FROM additions WHERE additions.ref = items.ref;
`;

/**
 * A memory with a new label moves to another scope of the index. Its row id there is a day (15 bits, all set for
 * memory), its id (29) and its scope (19), and one of its terms names the scope too. The index keeps no text, so
 * the terms that are needed to take the memory out and put it back are read from the index itself.
 */
const MEMORY_INDEX = `
UPDATE search_items SET label = items.label FROM items WHERE items.ref = search_items.ref;
UPDATE search_scopes SET size = 0 WHERE conversation = '';
INSERT INTO search_scopes (workspace, conversation, label, size)
SELECT workspace, '', label, count(*) FROM search_items GROUP BY workspace, label
ON CONFLICT DO UPDATE SET size = excluded.size;

CREATE VIRTUAL TABLE temp.postings USING fts5vocab (main, search_terms, instance);
CREATE TEMP TABLE moves AS
WITH documents AS MATERIALIZED (
  SELECT doc, group_concat(term, ' ') FILTER (WHERE term NOT GLOB '_s*') AS terms
  FROM postings WHERE doc >= 32767 << 48 GROUP BY doc
)
SELECT doc >> 19 << 19 AS base, doc & 0x7ffff AS old_scope, scope.id AS new_scope, terms
FROM documents
JOIN search_items AS item ON item.id = (doc >> 19) & 0x1fffffff
JOIN search_scopes AS scope ON (scope.workspace, scope.conversation, scope.label) = (item.workspace, '', item.label)
WHERE old_scope != new_scope;

INSERT INTO search_terms (search_terms, rowid, terms)
SELECT 'delete', base + old_scope, '_s' || old_scope || ' ' || terms FROM moves;
INSERT INTO search_terms (rowid, terms) SELECT base + new_scope, '_s' || new_scope || ' ' || terms FROM moves;
DROP TABLE moves;
DROP TABLE postings;
`;
