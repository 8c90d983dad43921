export interface ConsoleTables {
  /** Sign-in links and the sessions that they become. Only a token's SHA-256 is kept. */
  sign_ins: {
    hash: string;
    kind: "link" | "session";
    workspace: string;
    person: string;
    expires_ms: number;
  };
}

export const CONSOLE_SCHEMA = `
CREATE TABLE sign_ins (
  hash TEXT PRIMARY KEY, kind TEXT NOT NULL, workspace TEXT NOT NULL, person TEXT NOT NULL,
  expires_ms INTEGER NOT NULL
) WITHOUT ROWID;
`;
