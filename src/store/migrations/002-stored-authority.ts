import type Sqlite from "better-sqlite3";
import { keepConversationsInLabels } from "./002-conversations-in-labels.ts";

/**
 * Stores authority with each input, run and Task, gives audit records typed fields, and records what cites
 * what. It imports nothing of the product, so that it converts old data in the same way for ever.
 */
export function storeAuthority(sqlite: Sqlite.Database): void {
  sqlite.function("quoted_refs", (step: string) => JSON.stringify(quotedRefs(JSON.parse(step))));
  for (const script of [AUDIT, CITATIONS, TASKS, MAILBOX, RUNS, EFFECTS, CLEAR_UP]) sqlite.exec(script);
  keepConversationsInLabels(sqlite);
}

function quotedRefs(step: { role: string; text?: string; content?: { text?: string }[] }): string[] {
  if (step.role === "assistant") return [];
  const text = step.text ?? step.content?.map((part) => part.text).join("\n") ?? "";
  return text.match(/(?<=^\[)e\w{7}(?=(\.\d+)?\] )/gm) ?? [];
}

// Each argument of these is an SQL expression, and so is the result.
const boolean = (condition: string): string => `json(iif(${condition}, 'true', 'false'))`;
const authority = (people: string, isConfined: string, isAsked = "false", depth = "0"): string =>
  `json_object('people', json(${people}), 'scope', iif(${isConfined}, 'here', 'requester'),
               'isAsked', ${boolean(isAsked)}, 'depth', ${depth})`;
const inheritance = (oldState: string, itsAuthority: string): string =>
  `json_object('label', ${oldState} -> 'label', 'authority', json(${itsAuthority}),
               'usesOwnAccess', ${boolean(`${oldState} ->> 'hasReadWider'`)})`;

/** The sentences were "Admitted: TITLE.", "Refused: TITLE. REASON" and "Release OUTCOME: TITLE." */
const AUDIT = `
ALTER TABLE audit ADD COLUMN outcome TEXT;
ALTER TABLE audit ADD COLUMN title TEXT;
UPDATE audit SET
  outcome = iif(event = 'release', substr(detail, 9, instr(detail, ': ') - 9), event),
  title = substr(
    substr(detail, 1, iif(event = 'refused', instr(detail, '. '), length(detail)) - 1), instr(detail, ': ') + 2)
WHERE event IN ('admitted', 'refused', 'release');
`;

const CITATIONS = `
CREATE TABLE citations (holder TEXT NOT NULL, ref TEXT NOT NULL, PRIMARY KEY (holder, ref)) WITHOUT ROWID;
CREATE INDEX citations_by_ref ON citations (ref);
WITH sources (workspace, holder, ref) AS (
  SELECT workspace, runs.id, value FROM runs, json_each(state, '$.given')
  UNION ALL
  SELECT workspace, items.ref, value ->> 'ref'
  FROM items JOIN item_revisions ON item_revisions.ref = items.ref AND number = revision, json_each(sources)
),
-- An attachment, e2b7kq9x.1, counts as its message.
cited AS (SELECT workspace, holder, iif(ref GLOB 'e???????.*', substr(ref, 1, 8), ref) AS ref FROM sources)
INSERT OR IGNORE INTO citations SELECT holder, ref FROM cited
-- An entry that is gone was deleted, and is no source any more, unless retention may have purged it.
WHERE ref != holder AND (
  ref NOT GLOB 'e???????'
  OR EXISTS (SELECT 1 FROM entries WHERE entries.ref = cited.ref AND kind != 'deleted')
  OR workspace IN (SELECT workspace FROM settings WHERE key = 'retention:horizon'));

CREATE TABLE quotes (run TEXT NOT NULL, ref TEXT NOT NULL, PRIMARY KEY (run, ref)) WITHOUT ROWID;
CREATE INDEX quotes_by_ref ON quotes (ref);
INSERT OR IGNORE INTO quotes SELECT run, value FROM steps, json_each(quoted_refs(message));
`;

const TASKS = `
ALTER TABLE tasks ADD COLUMN authority TEXT NOT NULL DEFAULT '';
ALTER TABLE tasks ADD COLUMN diversion TEXT;
ALTER TABLE tasks ADD COLUMN is_unreported INTEGER NOT NULL DEFAULT 0;
UPDATE tasks SET authority = ${authority(
  `(SELECT json_group_array(DISTINCT value) FROM (
      SELECT value FROM json_each(requesters) UNION ALL SELECT value FROM json_each(steerers)))`,
  `NOT EXISTS (SELECT 1 FROM runs WHERE id = tasks.workspace || ':T-' || number
               AND NOT ifnull(runs.state ->> 'isConfined', false))`,
  "false",
  "depth + 1",
)};

-- A result that its thread could not read was copied to the requester's DM, and the copy is what waits.
WITH waiting AS MATERIALIZED (
  SELECT entry, mailbox.workspace, CAST(substr(author, 3) AS INTEGER) AS number,
    json_object('conversation', mailbox.conversation, 'thread', mailbox.thread) AS place
  FROM mailbox JOIN entries ON id = entry WHERE mailbox.kind = 'result'
)
UPDATE tasks SET
  is_unreported = 1,
  result_entry = entry,
  diversion = iif(entry = result_entry, NULL, json_object('dm', json(place)))
FROM waiting
WHERE tasks.workspace = waiting.workspace AND tasks.number = waiting.number AND result_entry IS NOT NULL;
-- Retention may have purged the Task of such a copy. The Router cannot report a result without its Task.
DELETE FROM mailbox WHERE kind = 'result' AND entry NOT IN (SELECT result_entry FROM tasks WHERE is_unreported);
`;

/** Where several people have had a say in a Task, its result borrows the private access of none of them. */
const MAILBOX = `
ALTER TABLE mailbox ADD COLUMN authority TEXT NOT NULL DEFAULT '';
UPDATE mailbox SET authority = ${authority("json_array(requester)", "kind != 'request'", "kind = 'request'")};
UPDATE mailbox SET authority = iif(json_array_length(tasks.authority, '$.people') > 1,
                                   json_set(tasks.authority, '$.scope', 'here'), tasks.authority)
FROM tasks WHERE mailbox.kind = 'result' AND mailbox.entry = tasks.result_entry;
`;

const TURN_INPUTS = "FROM json_each(runs.state, '$.inputs') JOIN mailbox ON entry = value";
const RUN_AUTHORITY = authority(
  // A turn that had just withdrawn listed nobody, and took its people from its inputs again.
  `iif(json_array_length(runs.state, '$.requesters') > 0, runs.state -> 'requesters',
       (SELECT json_group_array(DISTINCT requester) ${TURN_INPUTS}))`,
  "runs.state ->> 'isConfined'",
  `EXISTS (SELECT 1 ${TURN_INPUTS} WHERE mailbox.kind = 'request')`,
  `(SELECT iif(max(mailbox.kind = 'request'), 0, ifnull(max(authority ->> 'depth'), 0)) ${TURN_INPUTS})`,
);
const OWN_STATE = `json_set(
  json_remove(runs.state, '$.label', '$.requesters', '$.isConfined', '$.hasReadWider'), '$.kind', runs.kind)`;

const RUNS = `
ALTER TABLE run_inbox ADD COLUMN images TEXT;
UPDATE runs SET state = json_remove(state, '$.refused.proposal.rule')
WHERE state ->> '$.refused.proposal.rule' = 'trusted';

UPDATE runs SET state = json_object(
  'inheritance', ${inheritance("runs.state", "tasks.authority")},
  'state', json_insert(json_remove(${OWN_STATE}, '$.answered'),
    '$.task', 'T-' || number, '$.goal', goal, '$.given', json_array(), '$.condensedSteps', condensed_steps))
FROM tasks WHERE runs.id = tasks.workspace || ':T-' || number;

UPDATE runs SET state = json_object('inheritance', ${inheritance("runs.state", RUN_AUTHORITY)}, 'state', ${OWN_STATE})
WHERE kind != 'worker';
UPDATE runs SET state = json_set(runs.state, '$.state.awaited', 'T-' || number)
FROM tasks WHERE awaited_by = runs.id;

UPDATE schedules SET inherited =
  ${inheritance("inherited", authority("inherited -> 'requesters'", "inherited ->> 'isConfined'"))};
`;

/** An effect can outlive its run. It then gets the least authority that its people can have had. */
const convertEffects = (table: string): string => `
UPDATE ${table} SET origin = json_set(json_remove(origin, '$.requesters'), '$.authority', json(ifnull(
  (SELECT state -> '$.inheritance.authority' FROM runs
   WHERE runs.id = ${table}.run AND state -> '$.inheritance.authority.people' = origin -> 'requesters'),
  ${authority("origin -> 'requesters'", "true")})))
WHERE origin IS NOT NULL;
UPDATE ${table} SET proposal = json_remove(proposal, '$.rule') WHERE proposal ->> 'rule' = 'trusted';
`;

/** A release that is still open takes its title from its run's latest request, unless retention has purged that. */
const EFFECTS = `
${convertEffects("outbox")}
${convertEffects("releases")}
ALTER TABLE releases ADD COLUMN title TEXT NOT NULL DEFAULT '';
ALTER TABLE releases ADD COLUMN label TEXT NOT NULL DEFAULT '';
UPDATE releases SET
  title = proposal ->> '$.effect.kind',
  label = ifnull((SELECT group_concat(value, ' ') FROM json_each(proposal, '$.label')), '')
WHERE proposal IS NOT NULL;
UPDATE releases SET title = asked.title, label = asked.label
FROM (SELECT max(id), run, title, label FROM audit WHERE outcome = 'asked for' GROUP BY run) AS asked
WHERE proposal IS NOT NULL AND asked.run = releases.run;
`;

const CLEAR_UP = `
ALTER TABLE mailbox DROP COLUMN requester;
DROP INDEX tasks_awaited;
ALTER TABLE tasks DROP COLUMN awaited_by;
ALTER TABLE tasks DROP COLUMN steerers;
ALTER TABLE tasks DROP COLUMN depth;
ALTER TABLE tasks DROP COLUMN condensed_steps;
`;
