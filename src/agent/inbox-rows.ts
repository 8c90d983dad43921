import { decodeLabel, encodeLabel, type Labelled } from "../ifc/label.ts";
import { type Sealed, seal } from "../ifc/sealed.ts";
import { fromJson, toJson } from "../store/json.ts";
import { compiled, db } from "../store/query.ts";
import type { Queryable, Transaction } from "../store/store.ts";
import { Signal } from "../support/signal.ts";
import type { ToolResult } from "./result.ts";

/** What a Worker waited for, such as the result of a released call. */
export type News = Labelled & Pick<ToolResult, "images">;

const selectNews = compiled((run: string) =>
  db.selectFrom("run_inbox").selectAll().where("run", "=", run).orderBy("id"),
);

/** How lower layers reach a Worker, as the mailbox is how they reach the Router. */
export class WorkerInbox {
  /** This run has news. */
  readonly woken: Signal<[run: string]> = new Signal();

  /** The Worker is shown it before its next step, and takes its label. */
  post(tx: Transaction, run: string, { text, images, label }: News): void {
    tx.run(
      db.insertInto("run_inbox").values({ run, text, images: toJson(images), label: encodeLabel(label) }),
    );
    tx.afterCommit(() => this.woken.emit(run));
  }
}

/** Oldest first. */
export function newsFor(store: Queryable, run: string): Sealed<News, { readonly id: number }>[] {
  return store.all(selectNews(run)).map(({ id, text, ...row }) => {
    const news: News = { text, images: fromJson(row.images), label: decodeLabel(row.label) };
    return seal(news.label, news, { id });
  });
}

export function removeNews(tx: Transaction, id: number): void {
  tx.run(db.deleteFrom("run_inbox").where("id", "=", id));
}
