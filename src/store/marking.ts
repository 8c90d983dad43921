import type { Store, Transaction } from "./store.ts";

/** The store for one command or form: each commit that writes anything also calls `mark`. */
export function marking(store: Store, mark: (tx: Transaction) => void): Store {
  return {
    ...store,
    get isCommitting() {
      return store.isCommitting;
    },
    commit: (work) =>
      store.commit((tx) => {
        let hasWritten = false;
        const run: Transaction["run"] = (query) => {
          hasWritten = true;
          return tx.run(query);
        };
        const result = work({ ...tx, run });
        if (hasWritten) mark(tx);
        return result;
      }),
  };
}
