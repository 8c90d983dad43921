import { db } from "../store/query.ts";
import type { Transaction } from "../store/store.ts";

export function forgetPermits(tx: Transaction, task: string): void {
  tx.run(db.deleteFrom("web_permits").where("workspace", "=", tx.workspace).where("task", "=", task));
}
