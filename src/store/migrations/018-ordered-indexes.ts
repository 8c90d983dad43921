/** Each index has the order in which its rows are read, so that nothing is sorted. */
export const ORDERED_INDEXES = `
DROP INDEX usage_by_time;
CREATE INDEX usage_by_day ON usage (workspace, CAST(at_ms / 86400000 AS INTEGER), task, conversation, person);

ALTER TABLE search_files ADD COLUMN at_ms INTEGER NOT NULL DEFAULT 0;
UPDATE search_files SET at_ms = entries.at_ms FROM entries WHERE entries.id = search_files.entry;
CREATE INDEX search_files_in_turn ON search_files (workspace, due_ms, at_ms DESC);
`;
