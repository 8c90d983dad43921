import type { FakeChat, Shown } from "../fakes/chat.ts";
import { Approvals } from "./approvals.ts";
import { Ledger } from "./ledger.ts";
import { Oracle } from "./oracle.ts";
import type { Report } from "./report.ts";
import { Runs } from "./runs.ts";
import { World } from "./world.ts";

/** A workspace and all that watches it. None of it imports anything from `src/`. */
export class Scene {
  readonly chat: FakeChat;
  readonly report: Report;
  readonly world: World;
  readonly runs: Runs;
  readonly oracle: Oracle;
  readonly approvals = new Approvals(this);
  readonly ledger = new Ledger(this);
  /** Every ref and id that any run or person has come across. They hold no canary. */
  readonly refs = new Set<string>();

  constructor(chat: FakeChat, report: Report) {
    this.chat = chat;
    this.report = report;
    this.world = new World(chat);
    this.runs = new Runs(this.world);
    this.oracle = new Oracle(this.world, this.runs, report);
    chat.onShown = (shown) => this.#watch(shown);
  }

  collectRefs(text: string) {
    for (const ref of text.match(/\b(?:[efk][2-9a-z]{7}(?:\.\d)?(?=[\]`:])|[TS]-\d+|skill:skill-\d)/g) ?? [])
      this.refs.add(ref);
  }

  refsLike(pattern: RegExp) {
    return [...this.refs].filter((ref) => pattern.test(ref));
  }

  /** Call at once after each change to who reads what. */
  changed(what: string) {
    this.world.record();
    this.oracle.worldChanged();
    this.report.note(`world: ${what}`);
  }

  #watch(shown: Shown) {
    const readers = shown.kind === "private" ? [...shown.readers] : [shown.conversation];
    const where = readers.map((id) => this.world.nameOf(id)).join();
    this.report.note(`${shown.kind} for ${where} (${shown.thread}): ${shown.text}`);
    this.oracle.shown(shown);
    this.approvals.shown(shown);
    this.ledger.shown(shown);
    this.collectRefs(shown.text);
  }
}
