import { compiled, db } from "./query.ts";
import type { Queryable, Transaction } from "./store.ts";

// Settings are small values that commands set or code keeps, such as `policy:C123`. They have no label, so
// they never hold anyone's words.

const selectValue = compiled((workspace: string, key: string) =>
  db.selectFrom("settings").select("value").where("workspace", "=", workspace).where("key", "=", key),
);

export function setting(store: Queryable, key: string): string | undefined {
  return store.get(selectValue(store.workspace, key))?.value;
}

/** The values whose keys start with `prefix`, by the rest of their keys. */
export function settingsUnder(store: Queryable, prefix: string): Map<string, string> {
  const rows = store.all(
    db
      .selectFrom("settings")
      .select(["key", "value"])
      .where("workspace", "=", store.workspace)
      .where("key", ">=", prefix)
      .where("key", "<", `${prefix}\u{10ffff}`),
  );
  return new Map(rows.map(({ key, value }) => [key.slice(prefix.length), value]));
}

const replaceValue = compiled((workspace: string, key: string, value: string) =>
  db.replaceInto("settings").values({ workspace, key, value }),
);

const deleteValue = compiled((workspace: string, key: string) =>
  db.deleteFrom("settings").where("workspace", "=", workspace).where("key", "=", key),
);

/** `undefined` removes it. */
export function setSetting(tx: Transaction, key: string, value: string | undefined): void {
  if (value !== undefined) tx.run(replaceValue(tx.workspace, key, value));
  else tx.run(deleteValue(tx.workspace, key));
}
