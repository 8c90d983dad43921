import { expect } from "vitest";
import type { Said } from "../fakes/chat.ts";
import { call, type Script, type ScriptReply, type ScriptRequest, send } from "../fakes/model.ts";
import {
  type Hilo,
  type HiloOptions,
  inputsOf,
  isTurn,
  type PlatformName,
  setUpHilo,
  storedTask,
} from "../harness.ts";

export const silence = call("stay_silent", { reason: "nothing to add" });
export const never = new Promise<never>(() => {});

export function finish(summary: string, findings: object[] = []) {
  return call("task_finish", { summary, findings });
}

export function start(goal: string, extra: object = {}) {
  return call("task_start", { goal, context: "", deliverable: "", sources: [], ...extra });
}

/** Holds up a script until the test opens it. */
export function latch() {
  const { promise, resolve } = Promise.withResolvers<void>();
  const self = {
    arrivals: 0,
    open: () => resolve(),
    async hold(reply: ScriptReply) {
      self.arrivals++;
      await promise;
      return reply;
    },
    reached: (times = 1) => expect.poll(() => self.arrivals).toBeGreaterThanOrEqual(times),
  };
  return self;
}

/** The quoted lines of what a turn is to answer, with what has joined it since. */
function askedOf(request: ScriptRequest) {
  const joined = request.all.split("# Answer now, as well").slice(1);
  return [inputsOf(request), ...joined].join("\n");
}

/**
 * A Router that does as it is told. "start GOAL", "await GOAL", "update T-1 TEXT" and "drop T-1" call the tools, and
 * it then sends what the tool said. It repeats results, and answers anything else with "Noted.".
 */
export const obedientRouter: Script = (request) => {
  const asked = askedOf(request);
  const results = asked.split("Result of ").slice(1);
  if (results.length > 0) {
    const lines = results.flatMap((result) => result.match(/^> .+/gm) ?? []);
    return send(`Report: ${lines.map((line) => line.slice(2)).join(" ")}`);
  }
  if (request.calls.length > 0) return request.last.startsWith("Started") ? silence : send(request.last);

  const [, verb, rest = ""] = /^> (?:@Hilo )?(start|await|update|drop) (.*)$/m.exec(asked) ?? [];
  const [task, ...change] = rest.split(" ");
  if (verb === "start") return start(rest);
  if (verb === "await") return start(rest, { wait: true });
  if (verb === "update") return call("task_update", { task, change: change.join(" ") });
  return verb === "drop" ? call("task_cancel", { task }) : send("Noted.");
};

export interface TaskOptions extends Omit<HiloOptions, "script"> {
  /** Gets every request that is not a turn's. */
  worker: Script;
  router?: Script;
}

/** Hilo with the private #board, which alice alone is in. */
export async function startWithTasks(platform: PlatformName, options: TaskOptions) {
  const { worker, router = obedientRouter } = options;
  const script: Script = (request) => (isTurn(request) ? router(request) : worker(request));
  const hilo = await setUpHilo(platform, { speed: 20, ...options, script });
  const board = hilo.chat.addChannel("board", { private: true, members: [hilo.alice] });
  await hilo.start();

  return Object.assign(hilo, {
    board,
    /** Has alice start a Task in #general, and waits for its card. */
    async startTask(goal: string, person = hilo.alice, conversation = hilo.general) {
      const said = hilo.chat.say(person, conversation, `@hilo start ${goal}`);
      await expect.poll(() => hilo.repliesTo(said).length).toBeGreaterThan(0);
      await hilo.idle();
      return said;
    },
    reportsIn: (place: Pick<Said, "conversation" | "thread">) =>
      hilo.repliesTo(place).filter((text) => text.startsWith("Report:")),
    command: (text: string, person = hilo.alice) => hilo.chat.command(person, hilo.general, text),
  });
}

export function stateOf(hilo: Hilo, id: string) {
  return storedTask(hilo, id)?.state;
}

export function reaches(hilo: Hilo, id: string, state: string) {
  return expect.poll(() => stateOf(hilo, id)).toBe(state);
}

export function cardOf(hilo: Hilo, id: string) {
  return hilo.chat.posts.find((post) => new RegExp(`^\\*+${id}\\*+ · `).test(post.text));
}

export function everythingShown(hilo: Hilo, person: string) {
  return hilo.chat.shown.flatMap((shown) => (shown.readers.has(person) ? shown.text : [])).join("\n");
}
