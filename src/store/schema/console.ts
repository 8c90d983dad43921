export interface ConsoleTables {
  /** Sign-in links and the sessions that they become. Only a token's SHA-256 is kept. */
  sign_ins: {
    hash: string;
    kind: "link" | "session";
    workspace: string;
    person: string;
    expires_ms: number;
  };
  /** The forms that have been carried out. */
  sent_forms: { hash: string; expires_ms: number };
}
