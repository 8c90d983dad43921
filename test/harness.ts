import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { loadRun } from "../src/agent/run-rows.ts";
import type { WorkerState } from "../src/agent/run-state.ts";
import { type App, startApp } from "../src/app.ts";
import { loadConfig } from "../src/config/load.ts";
import { Viewer } from "../src/directory/viewer.ts";
import { unseal } from "../src/ifc/sealed.ts";
import { db } from "../src/store/query.ts";
import { type Clock, systemClock } from "../src/support/clock.ts";
import { createLogger } from "../src/support/logger.ts";
import { taskById } from "../src/tasks/rows.ts";
import type { FakeChat, Said } from "./fakes/chat.ts";
import { startFakeDiscord } from "./fakes/discord/index.ts";
import { type Script, type ScriptRequest, send, startFakeModel } from "./fakes/model.ts";
import { type FakeSlack, startFakeSlack } from "./fakes/slack/index.ts";
import { type Traffic, untilSteady } from "./fakes/traffic.ts";

export const PLATFORMS = ["slack", "discord"] as const;
export type PlatformName = (typeof PLATFORMS)[number];

export interface HiloOptions {
  script?: Script;
  env?: Record<string, string>;
  /** The content of hilo.yaml. */
  options?: object;
  /** How many times faster than life Hilo's timers run, for tests that would wait on retries. */
  speed?: number;
}

export function startFakeChat(
  platform: PlatformName,
  clock: Clock = systemClock,
): Promise<FakeChat & Pick<FakeSlack, "postAsWebhook"> & { traffic: Traffic }> {
  return platform === "slack" ? startFakeSlack({ clock }) : startFakeDiscord({ clock });
}

/** A folder that goes when the test ends. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "hilo-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** What a turn is asked to answer: the end of its opening prompt. */
export function inputsOf(request: ScriptRequest) {
  return request.prompt.split("\n# Answer now\n")[1] ?? "";
}

export function isTurn(request: ScriptRequest) {
  return request.tools.includes("withdraw");
}

export function isWorker(request: ScriptRequest) {
  return request.tools.includes("task_finish");
}

/** The ref of the first entry in a prompt whose text has `words`. */
export function refOf(text: string, words: string) {
  const entry = text.split(/^(?=\[e\w{7}\] )/m).find((each) => each.startsWith("[e") && each.includes(words));
  if (!entry) throw new Error(`The model was shown no entry with "${words}".`);
  return entry.slice(1, 9);
}

/** A post that was made for alice in another conversation, in either platform's markup. */
export function forAlice(text: string) {
  return expect.toBeOneOf(["_", "*"].map((mark) => `${mark}On behalf of alice:${mark}\n\n${text}`));
}

/** A script whose answers wait until the test opens the gate. `reached` tells that the first one is waiting. */
export function gatedScript(inner: Script) {
  const reached = Promise.withResolvers<void>();
  const opened = Promise.withResolvers<void>();
  const script: Script = async (request) => {
    reached.resolve();
    await opened.promise;
    return inner(request);
  };
  return { script, reached: reached.promise, open: () => opened.resolve() };
}

/** The system's clock, which a test can set forward. Timers that have become due then fire. */
export class TestClock implements Clock {
  readonly speed: number;
  readonly #timers = new Set<{ dueMs: number; fire: () => void }>();
  #offsetMs = 0;

  constructor(speed: number) {
    this.speed = speed;
  }

  now() {
    return Date.now() + this.#offsetMs;
  }

  after(delayMs: number, action: () => void) {
    const cancel = () => {
      cancelReal();
      this.#timers.delete(timer);
    };
    const fire = () => {
      cancel();
      action();
    };
    const timer = { dueMs: this.now() + delayMs, fire };
    // Time-outs and watchdogs are long, and must not fire early on a busy machine.
    const cancelReal = systemClock.after(delayMs < 10_000 ? delayMs / this.speed : delayMs, fire);
    this.#timers.add(timer);
    return cancel;
  }

  advance(ms: number) {
    this.#offsetMs += ms;
    const due = [...this.#timers].filter((timer) => timer.dueMs <= this.now());
    for (const timer of due.sort((a, b) => a.dueMs - b.dueMs)) if (this.#timers.has(timer)) timer.fire();
  }
}

/**
 * The whole product in this process, on a fake platform with alice, bob and the public #general, and with a
 * scripted model over HTTP. Add what else the test needs, then call `start`.
 */
export async function setUpHilo(platform: PlatformName, options: HiloOptions = {}) {
  const folder = temporaryFolder();
  const clock = new TestClock(options.speed ?? 1);
  const chat = await startFakeChat(platform, clock);
  const model = await startFakeModel(options.script ?? (() => send("Noted.")));
  const logs: string[] = [];
  const env = {
    ...chat.env,
    ...model.env,
    HILO_DATA_DIR: join(folder, "data"),
    HILO_PORT: "0",
    ...options.env,
  };
  if (options.options) writeFileSync(join(folder, "hilo.yaml"), JSON.stringify(options.options));
  const changes = () => chat.traffic.changes + model.traffic.changes;
  let app: App | undefined;

  const hilo = {
    chat,
    model,
    clock,
    logs,
    env,
    folder,
    /** How far the clock of Hilo's machine is ahead of the platform's. */
    clockErrorMs: 0,
    alice: chat.addPerson("alice"),
    bob: chat.addPerson("bob"),
    general: chat.addChannel("general"),

    get app() {
      if (!app) throw new Error("Hilo is not running.");
      return app;
    },
    get services() {
      const services = hilo.app.workspaces.get(chat.workspace);
      if (!services) throw new Error("The workspace is not open.");
      return services;
    },
    async start() {
      const logger = createLogger("info", { write: (line) => logs.push(line) });
      const own: Clock = { now: () => clock.now() + hilo.clockErrorMs, after: clock.after.bind(clock) };
      app = await startApp(loadConfig(env, folder), { clock: own, logger });
      await chat.settled();
      return hilo;
    },
    async stop() {
      await app?.stop();
      app = undefined;
    },
    async restart() {
      await hilo.stop();
      await hilo.start();
    },

    /** The texts of Hilo's messages in a thread, as they stand. */
    repliesTo({ conversation, thread }: Pick<Said, "conversation" | "thread">) {
      const inThread = chat.posts.filter(
        (post) => post.conversation === conversation && post.thread === thread,
      );
      return inThread.map((post) => post.text);
    },
    /** The texts of Hilo's messages anywhere in a conversation. */
    postsIn(conversation: string) {
      return chat.posts.filter((post) => post.conversation === conversation).map((post) => post.text);
    },
    /**
     * Waits until Hilo has taken every event, has no request to the platform under way, and says that it is idle.
     * Tasks may still run, and a model call that the test holds up for one does not count.
     */
    async idle() {
      const isAtRest = () => chat.traffic.inFlight === 0 && hilo.app.isIdle();
      let before: number;
      do {
        await expect.poll(isAtRest, { interval: 5, message: "Hilo did not come to rest" }).toBe(true);
        before = changes();
        await chat.settled();
        await hilo.steady();
      } while (changes() !== before || !isAtRest());
    },
    /** Waits until no request to a fake begins or ends any more. Unlike `idle`, it works while a turn is held up. */
    steady: () => untilSteady(changes),
    /** Lets time pass in steps. What each step sets off is done before the next, so that it cannot time out. */
    async passTime(totalMs: number, stepMs: number) {
      for (let passedMs = 0; passedMs < totalMs; passedMs += stepMs) {
        clock.advance(stepMs);
        await hilo.steady();
      }
    },
    /** Says something, waits for what follows from it, and gives Hilo's messages in its thread. */
    async ask(person: string, conversation: string, text: string, thread?: string) {
      const said = chat.say(person, conversation, text, { thread });
      await hilo.idle();
      return hilo.repliesTo(said);
    },
    /** Waits for a release prompt in someone's DM, and gives the latest one's code. */
    async releaseCode(approver: string) {
      const codes = () =>
        chat.shown
          .filter(({ conversation }) => conversation === chat.dm(approver))
          .flatMap(({ text }) => /\/hilo approve (\w+)/.exec(text)?.[1] ?? []);
      await expect.poll(codes).not.toEqual([]);
      return codes().at(-1) ?? "";
    },
  };

  onTestFinished(async () => {
    await hilo.stop();
    await Promise.all([chat.close(), model.close()]);
  });
  return hilo;
}

export type Hilo = Awaited<ReturnType<typeof setUpHilo>>;

export async function startHilo(platform: PlatformName, options: HiloOptions = {}) {
  return (await setUpHilo(platform, options)).start();
}

// The functions below reach into the product, for what a test cannot see or cause through the chat.

/** How many threads are being answered or wait to be. */
export function busyThreads(hilo: Hilo) {
  return hilo.services.router.busy.length;
}

export function messagesAwaitingTriage(hilo: Hilo) {
  return hilo.services.store.all(db.selectFrom("triage_queue").selectAll()).length;
}

export function linkTo(hilo: Hilo, message: Said) {
  return hilo.services.chat.link(message, message.id);
}

export function viewerFor(hilo: Pick<Hilo, "services">, person: string) {
  return new Viewer(hilo.services.directory, { people: [person] });
}

export function storedTask(hilo: Hilo, id: string) {
  const { store } = hilo.services;
  const task = taskById(store, id);
  const worker = task && loadRun<WorkerState>(store, task.run);
  const condensedSteps = worker && unseal(worker).state.condensedSteps;
  return task && { state: task.state, version: task.version, condensedSteps };
}

/** The number of Tasks in each state, of those that a person may read. */
export function taskCounts(hilo: Hilo, person: string) {
  return hilo.services.tasks.counts(viewerFor(hilo, person));
}

/** The steps of a Task's Worker that a person may read. */
export function taskSteps(hilo: Hilo, person: string, id: string) {
  return hilo.services.tasks.steps(viewerFor(hilo, person), id);
}
