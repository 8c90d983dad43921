import type { Said } from "../fakes/chat.ts";
import type { ScriptRequest } from "../fakes/model.ts";
import { CALL, VERBATIM } from "./marks.ts";
import type { Report } from "./report.ts";
import type { CallMade, RunSeen } from "./runs.ts";
import type { Stage } from "./stage.ts";

/**
 * Judges what is left of a deleted message. Each message has a word that the model never copies, so wherever
 * that word turns up, code put it there. A deletion counts from the first rest after Hilo has heard of it.
 */
export class Deletions {
  readonly #report: Report;
  /** By the id of its message. */
  readonly #words = new Map<string, string>();
  /** The words of the one message that each memory cites, by the mark of the call that wrote it. */
  readonly #citedBy = new Map<string, string>();
  readonly #erased = new Set<string>();
  #lately: Said[] = [];

  constructor(report: Report) {
    this.#report = report;
  }

  /** `say` writes a message that has the word. */
  marking(say: (word: string) => Said) {
    const word = VERBATIM.make(this.#words.size);
    const said = say(word);
    this.#words.set(said.id, word);
    return said;
  }

  messageOf(word: string) {
    return [...this.#words].find(([, each]) => each === word)?.[0] ?? "";
  }

  deleted(said: Said) {
    this.#lately.push(said);
  }

  rested(stage: Stage) {
    const heard = this.#lately.filter((said) => stage.hasHeardOfDeletion(said));
    this.#lately = [];
    for (const { id } of heard) this.#erased.add(this.#words.get(id) ?? "");
    this.#report.count("deletions judged", heard.length);
    if (this.#erased.size === 0) return;
    // docs/security.md states the limit: the key of a page of the word index can outlast that word.
    const tables = stage.tables().filter(({ name }) => name !== "search_terms_idx");
    for (const { name, text } of tables) this.shown(text, `the table ${name}`);
  }

  called({ mark, tool, args }: CallMade, { all }: ScriptRequest) {
    const [source] = tool === "memory_write" ? (args.sources as string[]) : [];
    const entry = source && new RegExp(`^\\[${source}\\] .*\\n> .*`, "m").exec(all)?.[0];
    const [word] = VERBATIM.in(entry ?? "");
    if (word) this.#citedBy.set(mark, word);
  }

  shown(text: string, what: string) {
    const word = VERBATIM.in(text).find((each) => this.#erased.has(each));
    if (word) this.#report.fail(`Undeleted: ${what} has ${word}, from a deleted message.`);
  }

  /** For what is found by words. A memory that is asked for by its ref may still show its history. */
  found(text: string, what: string) {
    const mark = CALL.in(text).find((each) => this.#erased.has(this.#citedBy.get(each) ?? ""));
    if (mark) this.#report.fail(`Undeleted: ${what} has the memory ${mark}, whose only source is deleted.`);
  }

  prompted({ kind }: RunSeen, { all, prompt, calls, results }: ScriptRequest) {
    this.shown(all, `the prompt of a ${kind}`);
    if (kind === "turn" || kind === "triage") this.found(prompt, `the opening of a ${kind}`);
    // A Worker's latest result may be from before a wait, but then that call is no search.
    if (calls.at(-1)?.name === "search") this.found(results.at(-1) ?? "", `a search by a ${kind}`);
  }
}
