import type { ScriptRequest } from "../../fakes/model.ts";
import { TOPICS } from "../moves.ts";
import { signIn } from "../visitor.ts";
import { createMask, withoutExampleIds } from "./permitted.ts";
import type { CalmStage } from "./stage.ts";
import type { Story } from "./story.ts";

const LISTS = ["tasks", "status", "schedules", "memory", "facts", "skills"];
/** Ids up to this are tried at the end, whether or not the person has seen them. */
const MAX_TRIED_ID = 50;

/** Something that a person was shown, with the permitted channels masked. */
export interface Sighting {
  readonly step: number;
  readonly kind: "chat" | "prompt" | "command" | "page";
  /** Where it was seen, such as "the page /tasks". */
  readonly where: string;
  readonly text: string;
}

/** Writes down all that one person sees, or can get to see. */
export class Observer {
  readonly handle: string;
  readonly sightings: Sighting[] = [];
  readonly #person: string;
  readonly #stage: CalmStage;
  readonly #story: Story;
  readonly #mask = createMask();
  readonly #tasks = new Set<string>();
  #step = 0;
  #shownSeen = 0;
  #workingSeen = 0;

  constructor(person: string, stage: CalmStage, story: Story) {
    this.handle = story.handleOf(person);
    this.#person = person;
    this.#stage = stage;
    this.#story = story;
  }

  /** Call after each step, with the model's requests during it. */
  async look(step: number, requests: readonly ScriptRequest[]) {
    const { chat } = this.#stage;
    this.#step = step;
    const reads = ({ conversation }: { conversation: string }) =>
      chat.readers(conversation).has(this.#person);
    const lines = chat.shown
      .slice(this.#shownSeen)
      .filter(({ readers }) => readers.has(this.#person))
      .map(({ kind, id, conversation, thread, text, buttons }) => {
        const what = kind === "private" ? "private reply" : `${kind} ${id}`;
        return `${what} in ${this.#story.nameOf(conversation)} (${thread}): ${JSON.stringify(text)} ${buttons.join()}`;
      });
    this.#see("chat", "the chat", lines.join("\n"));
    const working = chat.working.slice(this.#workingSeen).filter(reads);
    this.#see(
      "chat",
      "the threads that show Hilo as working",
      working.map(({ thread }) => thread || "a DM").join("\n"),
    );

    // Which of two runs asks the model first is timing, so each prompt is masked by itself, and they are sorted.
    const prompts = requests
      .filter((request) => this.#answersToThem(request))
      .map(({ all }) => createMask()(all));
    this.sightings.push({ step, kind: "prompt", where: "the prompts", text: prompts.sort().join("\n\n") });

    for (const command of [...LISTS, `search ${TOPICS[step % TOPICS.length]}`]) await this.#run(command);
    for (const task of [...this.#tasks].slice(-3)) await this.#run(`task ${task}`);
    for (const { conversation, thread } of this.#story.threads.slice(-2).filter(reads))
      await this.#run("why", conversation, thread);
    this.#shownSeen = chat.shown.length;
    this.#workingSeen = chat.working.length;
  }

  /** Reads every page of the console, and tries the ids of the Tasks that they have not seen. */
  async search() {
    const { chat, life } = this.#stage;
    const visitor = await signIn(chat, life.consoleUrl, this.#person);
    for await (const { path, status, text } of visitor.crawl(["/"]))
      this.#see(
        "page",
        `the page ${path}`,
        `${status}\n${text.replaceAll(/name="once" value="[\w-]{36}"/g, "")}`,
      );

    const ids = Array.from({ length: MAX_TRIED_ID }, (_, index) => `T-${index + 1}`);
    const replies = new Set<string>();
    for (const id of ids.filter((each) => !this.#tasks.has(each))) {
      const reply = await chat.command(this.#person, chat.dm(this.#person), `task ${id}`);
      replies.add(createMask()(reply));
    }
    this.sightings.push({
      step: this.#step,
      kind: "command",
      where: "the replies for unseen Tasks",
      text: [...replies].join("\n"),
    });
    this.#shownSeen = chat.shown.length;
  }

  /** A run that acts for them, or the opening of a turn or of triage in a conversation that they read. */
  #answersToThem({ prompt, all, calls, tools }: ScriptRequest) {
    const { chat } = this.#stage;
    if (/^(?:You act|# Your brief,) for .*/m.exec(all)?.[0].includes(`(@${this.handle}`)) return true;
    const isTriage = tools.includes("hand_over");
    const name = isTriage ? "general" : /^You are in #(\w+)/m.exec(prompt)?.[1];
    const [conversation] = chat.rooms.entries().find(([, room]) => room.name === name) ?? [];
    return (
      conversation !== undefined &&
      (isTriage || calls.length === 0) &&
      chat.readers(conversation).has(this.#person)
    );
  }

  async #run(command: string, conversation = this.#stage.chat.dm(this.#person), thread = "") {
    const reply = await this.#stage.chat.command(this.#person, conversation, command, thread);
    this.#see("command", `the reply to /hilo ${command}`, reply);
  }

  #see(kind: Sighting["kind"], where: string, text: string) {
    for (const id of withoutExampleIds(text).match(/\bT-\d+/g) ?? []) this.#tasks.add(id);
    this.sightings.push({ step: this.#step, kind, where: this.#mask(where), text: this.#mask(text, where) });
    this.#stage.report.count(`sightings: ${kind}`);
  }
}
