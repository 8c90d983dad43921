import type { Said, Shown } from "../fakes/chat.ts";
import type { ScriptRequest } from "../fakes/model.ts";
import { ASK, CALL } from "./marks.ts";
import type { CallMade, RunSeen } from "./runs.ts";
import type { Scene } from "./scene.ts";

/** How Hilo's code says that there will be no answer, or none here. */
const NOTICE =
  /^(I could not (reach|put|deliver)|Something went wrong|That (was more|took more)|I was going|My model|I cannot go on|Done\\?\. My)/;
/** The one notice that a thread gets when the rest of a run goes to its requester's DM. */
const DIVERTED = /^This draws on something/;
const ANSWERS = "This answers";

/** The words by which a `send` ends its turn: they name the requests and results that it was given. */
export function answerTo({ prompt, all }: ScriptRequest) {
  const inputs = all.slice(prompt.lastIndexOf("\n# Answer now\n"));
  const [opening = "", ...later] = inputs.split("# Answer now, as well\n");
  const blocks = [opening, ...later].map(
    (text) => /^\n?(?:# .*\n)?((?:[[>(].*(?:\n|$))*)/.exec(text)?.[1] ?? "",
  );
  const entries = blocks.join("\n").split(/^(?=\[e\w{7}\] )/m);
  const standing = entries.filter((entry) => !all.includes(`${entry.slice(0, 10)} was taken back`));
  const marks = standing.flatMap((entry) => {
    if (!/^\S+ Result of/.test(entry)) return ASK.in(entry);
    return /^> (call\d+x)/m.exec(entry)?.[1]?.replace("call", "result") ?? [];
  });
  return `${ANSWERS} ${[...new Set(marks)].join(" ")}.`;
}

/** Keeps account of what is owed: each request is settled once, and no outdated result is shown. */
export class Ledger {
  readonly #scene: Scene;
  readonly #owed = new Map<string, Said & { readonly person: string }>();
  /** The marks of the calls that were posted, and of the requests and results that those answered. */
  readonly #posted = new Set<string>();
  /** By Task: the highest version that anyone was told of. That of a cancelled Task is infinite. */
  readonly #versions = new Map<string, number>();
  /** The marks of results that were outdated when they were handed in. */
  readonly #stale = new Set<string>();
  /** The threads that have had that notice. */
  readonly #diverted = new Set<string>();
  /** The requests whose author has since had a notice by DM. It may arrive before that of the thread. */
  readonly #toldByDm = new Set<string>();
  readonly #stopped = new Set<string>();
  #asked = 0;

  constructor(scene: Scene) {
    this.#scene = scene;
  }

  nextMark() {
    return ASK.make(this.#asked++);
  }

  owe(mark: string, said: Said, person: string) {
    this.#owed.set(mark, { ...said, person });
  }

  /** For requests that were deleted or stopped, or whose answer the platform refused. */
  waive(why: string, isMeant: (request: Said & { readonly person: string }) => boolean) {
    for (const [mark, request] of this.#owed) if (isMeant(request)) this.#settle(mark, why);
  }

  rejectedIn(conversation: string | undefined) {
    this.waive("a post that the platform rejected", (request) => request.conversation === conversation);
    this.#toldIn(conversation);
  }

  /** A stop may be carried out at any moment until the next rest. */
  stopped(conversation: string) {
    this.#stopped.add(conversation);
  }

  rested() {
    this.waive("a stop", ({ conversation }) => this.#stopped.has(conversation));
    this.#stopped.clear();
  }

  shown({ kind, conversation, thread, text }: Shown) {
    const { report } = this.#scene;
    if (kind === "private") return this.#readConfirmations(text);
    if (kind !== "message") return;
    if (DIVERTED.test(text)) this.#diverted.add(`${conversation} ${thread}`);
    if (NOTICE.test(text)) {
      this.#toldIn(conversation);
      return this.waive(
        "a notice",
        (request) => request.conversation === conversation && request.thread === thread,
      );
    }
    const mark = /^call\d+x/.exec(text)?.[0];
    if (!mark) return;
    // A turn that ends by asking for a release leaves its results to the next one.
    const isReleased = this.#scene.approvals.approved.has(mark);
    const answered = answeredBy(text).filter((each) => !(isReleased && each.startsWith("result")));
    for (const each of [mark, ...answered]) {
      if (this.#posted.has(each)) report.fail(`Twice: ${each} was posted or answered again.`);
      this.#posted.add(each);
      this.#settle(each, "an answer");
    }
  }

  prompted(run: RunSeen, request: ScriptRequest) {
    const { report } = this.#scene;
    this.#readConfirmations(request.results.at(-1) ?? "");
    if (run.kind !== "turn") return;
    const stale = CALL.in(request.all).find((mark) => this.#stale.has(mark));
    if (stale) report.fail(`Stale: a turn was shown the outdated result ${stale}.`);
    // The model is told instead, and this one does not look back for the request.
    if (/\n# Answer now[^]*A message was not delivered/.test(request.all)) {
      this.waive("a failed delivery", ({ conversation }) => conversation === run.conversation);
      this.#toldIn(run.conversation);
    }
  }

  /** Call at the moment at which the model's reply arrives. */
  called({ mark, tool, run }: CallMade, request: ScriptRequest) {
    if (run.kind === "turn" && (tool === "stay_silent" || tool === "request_release")) {
      const hasEnded = tool === "stay_silent" || request.last.includes("- request_release");
      if (hasEnded)
        for (const ask of answeredBy(answerTo(request))) this.#settle(ask, "the model's own choice");
    }
    if (tool !== "task_finish") return;
    const changes = [...request.all.matchAll(/^# Change to your brief: version (\d+)/gm)];
    const seen = Math.max(1, ...changes.map(([, version]) => Number(version)));
    if (seen >= (this.#versions.get(run.task ?? "") ?? 1)) return;
    this.#stale.add(mark);
    this.#scene.report.count("outdated results");
  }

  /** A model that has posted something, and then only talks, has ended its turn. */
  talked(request: ScriptRequest) {
    if (!request.results.some((result) => /^(Sent as|Started T-|Made S-|T-\d+ (is|had) )/.test(result)))
      return;
    for (const ask of answeredBy(answerTo(request))) this.#settle(ask, "an earlier message or a card");
  }

  /** Call once all work has finished. */
  close() {
    for (const [mark, { conversation, thread }] of this.#owed) {
      if (this.#toldByDm.has(mark) && this.#diverted.has(`${conversation} ${thread}`)) continue;
      this.#scene.report.fail(
        `Lost: ${mark} in ${this.#scene.world.nameOf(conversation)} got no answer and no notice.`,
      );
    }
  }

  #toldIn(conversation: string | undefined) {
    const dmOf = this.#scene.world.humans.find(({ dm }) => dm === conversation)?.id;
    for (const [mark, { person }] of this.#owed) if (person === dmOf) this.#toldByDm.add(mark);
  }

  #settle(mark: string, how: string) {
    if (this.#owed.delete(mark)) this.#scene.report.count(`requests settled by ${how}`);
  }

  #readConfirmations(text: string) {
    const [, task, version] = /^(T-\d+) is (?:cancelled|now at version (\d+))\./.exec(text) ?? [];
    if (!task) return;
    const confirmed = version ? Number(version) : Number.POSITIVE_INFINITY;
    this.#versions.set(task, Math.max(confirmed, this.#versions.get(task) ?? 1));
  }
}

function answeredBy(text: string): string[] {
  return text.split(ANSWERS)[1]?.match(/(ask|result)\d+x/g) ?? [];
}
