import type { CommandSpec, Suggestion } from "../chat/types.ts";
import type { Asker } from "./asker.ts";
import { audience, guests, policy } from "./audience.ts";
import { answer, CODE, consoleLink, login } from "./codes.ts";
import { connections } from "./connections.ts";
import { FACTS_USAGE, facts } from "./facts.ts";
import { firstWord } from "./first-word.ts";
import { forget, memory, offerMemories } from "./memory.ts";
import { home } from "./home.ts";
import { pings } from "./pings.ts";
import { offerTriggers, TRIGGER_ORDER, triggers } from "./triggers.ts";
import { search } from "./search.ts";
import { skills } from "./skills.ts";
import { status } from "./status.ts";
import { cancelTask, listTasks, offerTasks, research, retryTask, TASK_ID, task } from "./tasks.ts";
import { setMute, stop, triage, why } from "./thread.ts";

/** One `/hilo` verb. Code runs it at once: it waits for no model, and no model can issue it. */
interface Command extends CommandSpec {
  /**
   * The arguments with which a bare message, such as "tasks" in a DM, counts as this command. Keep it narrow:
   * "help me with this" is for the model. Without it, only a message that starts with `/hilo` counts.
   */
  readonly bare?: RegExp;
  /**
   * Returns Markdown for the asker alone, so it holds only what they may read. `args` is trimmed. A
   * `RequestError` is shown to them. It makes its change in one commit of `asker.store`: until that commit, a
   * crash has it run again, and never after it.
   */
  run(asker: Asker, args: string): Promise<string>;
  /** The arguments to offer while `args` is being typed. A code is never offered: its prompt is there to be read. */
  readonly offers?: (asker: Asker, args: string) => Promise<Suggestion[]>;
}

/** The `bare` of a verb that counts as a command only when it stands alone. */
const ALONE = /^$/;

/** Each key is a verb and its usage, as help shows them. */
const TABLE: Record<string, Omit<Command, "verb" | "usage">> = {
  help: { summary: "List these commands", bare: ALONE, run: help },
  status: { summary: "Show what I am doing, today's spend and any failures", bare: ALONE, run: status },
  stop: { summary: "Stop the answer and the Tasks of this thread", bare: ALONE, run: stop },
  mute: { summary: "Answer only mentions in this thread or channel", bare: ALONE, run: setMute(true) },
  unmute: { summary: "Answer follow-ups here again", bare: ALONE, run: setMute(false) },
  "why [LINK]": { summary: "Explain what I saw and decided for a message", run: why },
  "approve CODE": { summary: "Permit what I asked you about, once", bare: CODE, run: answer("approve") },
  "deny CODE": { summary: "Refuse what I asked you about", bare: CODE, run: answer("deny") },
  tasks: { summary: "List the open Tasks, and the latest that have ended", bare: ALONE, run: listTasks },
  "task ID [change TEXT | publish TEXT | resume]": {
    summary: "Show a Task's state, history and result, or change what it should do",
    bare: TASK_ID,
    run: task,
    offers: offerTasks(() => true),
  },
  "cancel ID": {
    summary: "Stop a Task, and list what it had already done",
    bare: TASK_ID,
    run: cancelTask,
    offers: offerTasks((_, isOpen) => isOpen),
  },
  "retry ID": {
    summary: "Have a failed Task go on from its last step",
    bare: TASK_ID,
    run: retryTask,
    offers: offerTasks(({ state }) => state === "failed"),
  },
  "schedules [PAGE | pause|resume|delete|take|secret ID]": {
    summary: "List schedules and triggers; pause, resume, delete or take over one, or renew its secret",
    bare: TRIGGER_ORDER,
    run: triggers,
    offers: offerTriggers,
  },
  "search WORDS [from:@person] [in:#channel] [since:DATE] [until:DATE]": {
    summary: "Search the messages, results and memory that you may read",
    run: search,
  },
  "memory [WORDS | ID | correct ID TEXT]": {
    summary: "List what I remember, show the history of one memory, or correct it",
    bare: ALONE,
    run: memory,
  },
  "forget ID": {
    summary: "Erase a memory, a fact or a skill for good, with its history",
    run: forget,
    offers: offerMemories,
  },
  [`facts ${FACTS_USAGE}`]: {
    summary: "List the facts that I keep in mind for all work; an owner can add, correct and delete them",
    bare: ALONE,
    run: facts,
  },
  "skills [NAME | history NAME | copy NAME NEW-NAME | delete NAME]": {
    summary: "List my skills, or show, copy or delete one",
    bare: ALONE,
    run: skills,
  },
  audience: { summary: "Show who reads here, and what I may draw on", bare: ALONE, run: audience },
  "policy [requester|second|never]": {
    summary: "Show or set who must approve before anything from here is shared elsewhere",
    bare: /^[^\p{L}\p{N}]*(requester|second|never)?[^\p{L}\p{N}]*$/iu,
    run: policy,
  },
  "guests [allow|trust|remove @person]": {
    summary: "For owners: choose which guests I serve",
    bare: /^((allow|trust|remove) \S+)?$/i,
    run: guests,
  },
  "triage [on|off]": {
    summary: "Let me answer messages in this channel that do not address me, when I can help",
    bare: /^(on|off)$/i,
    run: triage,
  },
  "research [ask|free]": {
    summary: "For owners: let me research on the open web for this channel without asking first",
    bare: /^(ask|free)$/i,
    run: research,
  },
  "console [sign-out]": {
    summary: "Get a one-time link to the web console, or sign out of it everywhere",
    bare: /^(sign-out)?$/i,
    run: consoleLink,
  },
  "login CODE": {
    summary: "Go on with a login or a sign-in in the browser that shows you this code",
    bare: CODE,
    run: login,
  },
  "connections [add|remove NAME]": {
    summary: "List your own accounts at other services, or connect or remove one",
    bare: ALONE,
    run: connections,
  },
  "pings [allow|remove @group]": {
    summary: "List the groups that I may ping; an owner can allow or remove one",
    bare: /^((allow|remove) \S+)?$/i,
    run: pings,
  },
  "triggers [PAGE | pause|resume|delete|take|secret ID]": {
    summary: "The same as schedules",
    bare: TRIGGER_ORDER,
    run: triggers,
    offers: offerTriggers,
  },
  home: { summary: "List your own approvals, Tasks, schedules and connections", run: home },
};

/** Every `/hilo` verb, for every platform and the console. */
export const COMMANDS: readonly Command[] = Object.entries(TABLE).map(([synopsis, command]) => {
  const { word: verb, rest: usage } = firstWord(synopsis);
  return { verb, usage, suggests: command.offers !== undefined, ...command };
});

export function commandList(): string {
  const lines = Object.entries(TABLE).map(([synopsis, { summary }]) => `- \`/hilo ${synopsis}\`: ${summary}`);
  return lines.join("\n");
}

async function help(): Promise<string> {
  const howToAsk =
    "Ask me in your own words: mention me, or write to me directly. These commands are shortcuts. In a thread, where slash commands may not work, put a command after my mention.";
  return `${howToAsk}\n\n${commandList()}`;
}
