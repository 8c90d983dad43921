export const CONSOLE = `
CREATE TABLE audit_bases (entry INTEGER NOT NULL, record INTEGER NOT NULL, PRIMARY KEY (entry, record)) WITHOUT ROWID;
CREATE TABLE sent_forms (hash TEXT PRIMARY KEY, expires_ms INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX sent_forms_by_expiry ON sent_forms (expires_ms);
`;
