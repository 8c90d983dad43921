export interface DirectoryTables {
  /** JSON: `Person` */
  people: { workspace: string; id: string; person: string };
  conversations: {
    workspace: string;
    id: string;
    name: string;
    kind: "channel" | "dm" | "group" | "thread";
    is_public: 0 | 1;
    /** The people of a DM, which never change, with a space between. Empty for any other kind. */
    parties: string;
  };
}

export const DIRECTORY_SCHEMA = `
CREATE TABLE people (
  workspace TEXT NOT NULL, id TEXT NOT NULL, person TEXT NOT NULL,
  PRIMARY KEY (workspace, id)
) WITHOUT ROWID;

CREATE TABLE conversations (
  workspace TEXT NOT NULL, id TEXT NOT NULL, name TEXT NOT NULL, kind TEXT NOT NULL,
  is_public INTEGER NOT NULL, parties TEXT NOT NULL,
  PRIMARY KEY (workspace, id)
) WITHOUT ROWID;
`;
