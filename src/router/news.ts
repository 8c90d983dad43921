import { renderEntry } from "../agent/render.ts";
import type { Run } from "../agent/run.ts";
import type { Workspace } from "../agent/workspace.ts";
import { mayRead } from "../ifc/flow.ts";
import { MAX_ENTRY_CHARS } from "../knowledge/summaries/window.ts";
import type { Entry } from "../store/entry.ts";
import type { LogChange } from "../store/log.ts";

const MAX_SHOWN = 20;

/** What people wrote, edited or deleted in a thread since its turn last looked. */
export class ThreadNews {
  readonly #workspace: Workspace;
  /** The latest change of each entry, by its id. */
  readonly #changes = new Map<number, { entry: Entry; verb: "wrote" | "edited" | "deleted" }>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  note({ before, after }: LogChange): void {
    const entry = after ?? before;
    if (!entry || before?.text === after?.text) return;
    const isPersons =
      entry.kind === "message" && this.#workspace.directory.people.get(entry.author)?.isBot !== true;
    const isTakenBack = entry.kind === "result" && !after;
    if (!isPersons && !isTakenBack) return;
    if (!after) this.#changes.set(entry.id, { entry, verb: "deleted" });
    else this.#changes.set(entry.id, { entry, verb: before ? "edited" : "wrote" });
  }

  clear(): void {
    this.#changes.clear();
  }

  /** As lines for the model. `except` are entries that it is being shown as inputs. */
  take(run: Run, except: readonly Entry[]): string[] {
    const changes = [...this.#changes.values()].filter(
      ({ entry }) => !except.some(({ id }) => id === entry.id),
    );
    this.clear();
    return changes.slice(-MAX_SHOWN).flatMap(({ entry, verb }) => {
      const others =
        verb === "wrote" ? entry.label.filter((audience) => audience !== entry.conversation) : entry.label;
      if (!mayRead(run.here, others, this.#workspace.directory)) return [];
      run.see(entry.label);
      if (verb === "deleted") return `[${entry.ref}] was taken back. Do not answer it or use it.`;
      return `Someone ${verb} this:\n${renderEntry(run, entry, MAX_ENTRY_CHARS)}`;
    });
  }
}
