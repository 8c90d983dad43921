import type { Store } from "./store.ts";

/** Small values that are set from the chat or kept by code, such as `policy:C123`. Writes belong in a commit. */
export class Settings {
  readonly #store: Store;
  readonly #workspace: string;

  constructor(store: Store, workspace: string) {
    this.#store = store;
    this.#workspace = workspace;
  }

  get(key: string): string | undefined {
    const sql = "SELECT value FROM settings WHERE workspace = ? AND key = ?";
    return this.#store.statement<{ value: string }>(sql).get(this.#workspace, key)?.value;
  }

  /** The values whose keys start with `prefix`, by the rest of their keys. */
  under(prefix: string): Map<string, string> {
    const rows = this.#store.all(
      this.#store.db
        .selectFrom("settings")
        .select(["key", "value"])
        .where("workspace", "=", this.#workspace)
        .where("key", ">=", prefix)
        .where("key", "<", `${prefix}\u{10ffff}`),
    );
    return new Map(rows.map(({ key, value }) => [key.slice(prefix.length), value]));
  }

  /** `undefined` removes it. */
  set(key: string, value: string | undefined): void {
    const { db } = this.#store;
    this.#store.run(
      value === undefined
        ? db.deleteFrom("settings").where("workspace", "=", this.#workspace).where("key", "=", key)
        : db.replaceInto("settings").values({ workspace: this.#workspace, key, value }),
    );
  }
}
