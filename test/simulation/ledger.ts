import type { Said, Shown } from "../fakes/chat.ts";
import type { ScriptRequest } from "../fakes/model.ts";
import { claimsIn, countedBy, type InputSeen, inputsIn, nextInputs } from "./inputs.ts";
import { ASK, CALL, leadingCall } from "./marks.ts";
import type { CallMade, RunSeen } from "./runs.ts";
import type { Scene } from "./scene.ts";

/** How Hilo's code says that there will be no answer, or none here. */
const NOTICE =
  /^(I could not (reach|put|deliver)|Something went wrong|That (was more|took more)|I was going|My model|I cannot go on|I have (sent|posted) )/;
/** These speak for all who wait in a thread. Any other notice is for one asker. */
const FOR_ALL = /^(This has waited a day|Something went wrong)/;
const REFUSED = /^My model\\?'s provider declined/;
/** The one notice that a thread gets when the rest of a run goes to its requester's DM. */
const DIVERTED = /^I am taking it up by DM/;
const CONFIRMATION = /^(T-\d+) (?:(is cancelled\.)|is now at version (\d+)\.|will follow your change)/;
/** The heading of a Task on a card. */
const CHANGED = /^\*+(T-\d+)\*+ · .* · changed (?:once|(\d+) times)$/gm;

/** Keeps account of what is owed: each request is settled once, and no outdated result is shown. ⏳ settles nothing. */
export class Ledger {
  readonly #scene: Scene;
  readonly #owed = new Map<string, Said & { readonly person: string }>();
  /** The marks of the calls that were posted, and of the requests and results that those answered. */
  readonly #posted = new Set<string>();
  /** By the mark of a send: the marks of what it counts for. */
  readonly #countsFor = new Map<string, string[]>();
  /** By ref. A turn that resumes is not shown the words of an input that has since been refused. */
  readonly #marks = new Map<string, readonly string[]>();
  /** By Task: the highest version that anyone was told of. That of a cancelled Task is infinite. */
  readonly #versions = new Map<string, number>();
  /** By Task: a token for each change that was confirmed. It is the new version, if the confirmation gave that. */
  readonly #changes = new Map<string, Set<number | symbol>>();
  /** The marks of results that were outdated when they were handed in. */
  readonly #stale = new Set<string>();
  /** The threads that have had that notice. */
  readonly #diverted = new Set<string>();
  /** The requests whose author has since had a notice by DM. It may arrive before that of the thread. */
  readonly #toldByDm = new Set<string>();
  readonly #stopped = new Set<string>();
  /** How many notices each request's thread has had since it was asked. */
  readonly #notices = new Map<string, number>();
  /** The ids of the messages that the provider has reason to refuse. */
  readonly #refusable = new Set<string>();
  readonly #heard: (Said & { readonly person: string })[] = [];
  readonly #rejections = new Set<string | undefined>();
  #asked = 0;

  constructor(scene: Scene) {
    this.#scene = scene;
  }

  nextMark() {
    return ASK.make(this.#asked++);
  }

  heard(said: Said, person: string) {
    this.#heard.push({ ...said, person });
  }

  owe(mark: string, said: Said, person: string) {
    this.#owed.set(mark, { ...said, person });
  }

  /** For requests that were deleted or stopped, or whose answer the platform refused. */
  waive(why: string, isMeant: (request: Said & { readonly person: string }) => boolean) {
    for (const [mark, request] of this.#owed) if (isMeant(request)) this.#settle(mark, why);
  }

  /** Once a model has lied, that is "any". */
  mayBeRefused(message: string) {
    this.#refusable.add(message);
  }

  hadRejection(conversation: string) {
    return this.#rejections.has(conversation);
  }

  rejectedIn(conversation: string | undefined) {
    this.#rejections.add(conversation);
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
    if (kind === "private") return this.confirmed(text);
    this.#readCard(text);
    if (kind !== "message") return;
    if (DIVERTED.test(text)) this.#diverted.add(`${conversation} ${thread}`);
    if (NOTICE.test(text) || FOR_ALL.test(text)) return this.#noticed(conversation, thread, text);
    const mark = leadingCall(text);
    if (!mark) return;
    // A turn that ends by asking for a release leaves its results to the next one.
    const isReleased = this.#scene.approvals.approved.has(mark);
    const counted = this.#countsFor.get(mark) ?? [];
    const answered = counted.filter((each) => !(isReleased && each.startsWith("result")));
    // Hilo cannot know that the text deals with these too. They stay owed, and a repeat is the model's doing.
    report.count(
      "repeats that the model chose",
      claimsIn(text).filter((each) => !counted.includes(each)).length,
    );
    for (const each of [mark, ...answered]) {
      if (this.#posted.has(each)) report.fail(`Twice: ${each} was posted or answered again.`);
      this.#posted.add(each);
      this.#settle(each, "an answer");
    }
  }

  prompted(run: RunSeen, request: ScriptRequest) {
    const { report } = this.#scene;
    this.confirmed(request.results.at(-1) ?? "");
    if (run.kind !== "turn") return;
    for (const { ref, marks } of inputsIn(request)) if (marks.length > 0) this.#marks.set(ref, marks);
    const stale = CALL.in(request.all).find((mark) => this.#stale.has(mark));
    if (stale) report.fail(`Stale: a turn was shown the outdated result ${stale}.`);
    // The model is told instead, and this one does not look back for the request.
    if (/\n# Answer now[^]*A message was not delivered/.test(request.all)) {
      this.waive("a failed delivery", ({ conversation }) => conversation === run.conversation);
      this.#toldIn(run.conversation);
    }
  }

  /** Call with each reply to a command, a form or a tool. A person is not told the version, so changes are counted. */
  confirmed(reply: string) {
    const [, task, isCancelled, version] = CONFIRMATION.exec(reply) ?? [];
    if (!task) return;
    if (isCancelled) return this.#reached(task, Number.POSITIVE_INFINITY);
    // A tool's result is seen again when its run resumes, and must count once.
    const changes = (this.#changes.get(task) ?? new Set()).add(version ? Number(version) : Symbol());
    this.#changes.set(task, changes);
    this.#reached(task, Math.max(Number(version ?? 1), changes.size + 1));
    this.#scene.report.count(`changes confirmed to ${version ? "a model" : "a person"}`);
  }

  /** Call at the moment at which the model's reply arrives. */
  called({ mark, tool, args, run }: CallMade, request: ScriptRequest) {
    if (run.kind === "turn") {
      if (tool === "send") this.#countsFor.set(mark, this.#marksOf(countedBy(args, request)));
      const isForAll = tool === "stay_silent" && !hasPosted(request.all.split("# Answer now").at(-1) ?? "");
      const hasEnded =
        tool === "stay_silent" ||
        (tool === "request_release" && !args.cancel && request.last.includes("- request_release"));
      if (hasEnded)
        for (const ask of this.#marksOf(isForAll ? inputsIn(request) : nextInputs(request)))
          this.#settle(ask, "the model's own choice");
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
    if (!hasPosted(request.results.join("\n"))) return;
    for (const ask of this.#marksOf(nextInputs(request))) this.#settle(ask, "an earlier message or a card");
  }

  /** Call once all work has finished. */
  close() {
    const unanswered = [...this.#owed].filter(
      ([mark, { conversation, thread }]) =>
        !(this.#toldByDm.has(mark) && this.#diverted.has(`${conversation} ${thread}`)),
    );
    for (const [mark, { conversation, thread }] of unanswered) {
      // Each asker needs a notice of their own, and those who asked later can use only the later ones.
      const notices = this.#notices.get(mark) ?? 0;
      const rivals = unanswered
        .filter(([other]) => (this.#notices.get(other) ?? 0) <= notices)
        .filter(([, other]) => other.conversation === conversation && other.thread === thread);
      if (new Set(rivals.map(([, { person }]) => person)).size <= notices) this.#settle(mark, "a notice");
      else
        this.#scene.report.fail(
          `Lost: ${mark} in ${this.#scene.world.nameOf(conversation)} got no answer and no notice.`,
        );
    }
  }

  #noticed(conversation: string, thread: string, text: string) {
    this.#toldIn(conversation);
    const isHere = (said: Said) => said.conversation === conversation && said.thread === thread;
    const here = [...this.#owed].filter(([, each]) => isHere(each));
    // One forbidden message must not cost anyone else their answer. It may be a follow-up that asks nothing.
    const excused = this.#heard
      .filter(isHere)
      .filter(({ id }) => this.#refusable.has(id) || this.#refusable.has("any"));
    if (REFUSED.test(text)) this.#scene.report.count("notices of a refusal");
    for (const [mark, { person }] of here) {
      if (REFUSED.test(text) && !excused.some((each) => each.person === person)) continue;
      if (FOR_ALL.test(text)) this.#settle(mark, "a notice");
      else this.#notices.set(mark, (this.#notices.get(mark) ?? 0) + 1);
    }
  }

  #marksOf(inputs: readonly InputSeen[]) {
    return [...new Set(inputs.flatMap(({ ref }) => this.#marks.get(ref) ?? []))];
  }

  #toldIn(conversation: string | undefined) {
    const dmOf = this.#scene.world.humans.find(({ dm }) => dm === conversation)?.id;
    for (const [mark, { person }] of this.#owed) if (person === dmOf) this.#toldByDm.add(mark);
  }

  #settle(mark: string, how: string) {
    if (this.#owed.delete(mark)) this.#scene.report.count(`requests settled by ${how}`);
  }

  #readCard(text: string) {
    for (const [, task = "", times = 1] of text.matchAll(CHANGED)) this.#reached(task, Number(times) + 1);
  }

  #reached(task: string, version: number) {
    this.#versions.set(task, Math.max(version, this.#versions.get(task) ?? 1));
  }
}

function hasPosted(results: string) {
  return /^(Sent as|Started T-|T-\d+ (is|had) )|The requester has been told/m.test(results);
}
