import type { Workspace } from "../agent/workspace.ts";
import type { Button } from "../chat/types.ts";
import type { Outbox } from "../delivery/outbox.ts";
import { type Label, OPEN, union } from "../ifc/label.ts";
import { Background } from "../support/background.ts";
import { SECOND_MS } from "../support/clock.ts";
import { inline } from "../support/inline.ts";
import type { Lifecycle } from "./lifecycle.ts";
import { isOpen, stateInWords, type Task } from "./task.ts";

/** Whatever happens to a Task within this time makes one edit. */
const EDIT_DELAY_MS = 2 * SECOND_MS;
const MAX_LINE_CHARS = 300;

interface Face {
  readonly lines: readonly string[];
  readonly label: Label;
}

/** One message for each Task in its thread, edited in place. */
export class Cards {
  readonly #workspace: Workspace;
  readonly #outbox: Outbox;
  readonly #lifecycle: Lifecycle;
  readonly #background: Background;
  readonly #due = new Set<string>();

  constructor(workspace: Workspace, outbox: Outbox, lifecycle: Lifecycle) {
    this.#workspace = workspace;
    this.#outbox = outbox;
    this.#lifecycle = lifecycle;
    this.#background = new Background(workspace.clock, workspace.logger);
    lifecycle.onChange((after, before) => (before ? this.markStale(after) : this.#post(after)));
    workspace.mailbox.onRemove(({ kind, author }) => {
      const reported = kind === "result" && lifecycle.rows.byId(author);
      if (reported) this.markStale(reported);
    });
  }

  start(): void {
    for (const task of this.#lifecycle.rows.withStaleCard()) this.#editLater(task);
  }

  stop(): Promise<void> {
    return this.#background.stop();
  }

  /** Belongs in a commit. */
  markStale(task: Task): void {
    this.#lifecycle.rows.setFlag(task, "is_card_stale", true);
    this.#workspace.store.afterCommit(() => this.#editLater(task));
  }

  #editLater({ id, place }: Task): void {
    if (this.#due.has(id)) return;
    this.#due.add(id);
    const { directory, store } = this.#workspace;
    const { rows } = this.#lifecycle;

    this.#background.insist("editing a Task's card", async () => {
      await this.#background.sleep(EDIT_DELAY_MS);
      const audiences = this.#faces(rows.current(id)).flatMap((face) => face.label);
      await directory.resolve([place.conversation, ...audiences]);
      await store.commit(() => {
        const task = rows.current(id);
        this.#due.delete(id);
        rows.setFlag(task, "is_card_stale", false);
        this.#post(task);
      });
    });
  }

  /** Shows the first face that the gate admits. */
  #post(task: Task): void {
    const card = {
      kind: "post",
      role: "aside",
      card: task.id,
      place: task.place,
      buttons: buttonsOf(task),
    } as const;
    for (const { lines, label } of this.#faces(task)) {
      if (this.#outbox.post({ ...card, text: lines.join("\n\n") }, label)) return;
    }
  }

  /** The fullest comes first, and the last is fixed text. */
  #faces(task: Task): Face[] {
    const version = task.version > 1 ? ` · version ${task.version}` : "";
    const isHeld = task.state === "done" && this.#lifecycle.isUnreported(task);
    const state = isHeld ? "finished, and not yet reported" : stateInWords(task);
    const heading = `**${task.id}** · ${state}${version}`;
    const lines = [heading, inline(task.goal, MAX_LINE_CHARS)];
    const events = isOpen(task) ? this.#lifecycle.history.of(task) : [];
    const withProgress = events
      .filter((event) => event.kind === "progress" && event.version === task.version)
      .map((event) => ({
        lines: [...lines, `Latest: ${inline(event.text, MAX_LINE_CHARS)}`],
        label: union(task.label, event.label),
      }));
    return [...withProgress.reverse(), { lines, label: task.label }, { lines: [heading], label: OPEN }];
  }
}

function buttonsOf(task: Task): Button[] {
  if (!isOpen(task)) return [];
  const stop: Button = { label: "Stop", command: `cancel ${task.id}`, style: "danger" };
  const resume: Button = { label: "Resume", command: `task ${task.id} resume`, style: "primary" };
  return task.waitsFor === "go_ahead" ? [resume, stop] : [stop];
}
