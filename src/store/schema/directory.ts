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
