import PQueue from "p-queue";
import type { PersonId } from "../ifc/readers.ts";
import type { Basics } from "../store/records.ts";
import { Background } from "../support/background.ts";

/** One person's Tasks always leave some slots to the others. */
const SHARE_PER_PERSON = 0.75;

/** Where Tasks are executed. A job is only an id, and all else is in rows, so another queue can take its place. */
export interface TaskQueue {
  add(task: string, requester: PersonId): void;
  /** Aborts what runs. The rows still tell what was left to do. */
  stop(): Promise<void>;
}

/** Works on a Task until it ends or waits. It is called again if it rejects. */
export type Work = (task: string, stopping: AbortSignal) => Promise<void>;

export function createLocalQueue({ clock, logger }: Basics, concurrency: number, work: Work): TaskQueue {
  const background = new Background(clock, logger);
  const slots = new PQueue({ concurrency });
  const share = Math.max(1, Math.floor(concurrency * SHARE_PER_PERSON));
  const byPerson = new Map<PersonId, PQueue>();

  function queueOf(person: PersonId): PQueue {
    const queue = byPerson.get(person) ?? new PQueue({ concurrency: share });
    byPerson.set(person, queue);
    return queue;
  }

  function runInTurn(task: string, requester: PersonId): Promise<void> {
    const own = queueOf(requester);
    // A free slot goes to whoever has the fewest Tasks under way.
    return own.add(() => slots.add(() => work(task, background.signal), { priority: -own.pending }));
  }

  return {
    add: (task, requester) => background.insist("working on a Task", () => runInTurn(task, requester)),
    stop: () => background.stop(),
  };
}
