import type { Failure } from "../agent/loop.ts";
import type { Pause } from "../agent/pause.ts";
import type { Input } from "../store/mailbox.ts";
import { literal } from "../support/inline.ts";

/** Notices are open: nothing in them comes from a model, a tool or a source. */
export const NOTICES = {
  notServed:
    "Sorry, I help only this workspace's full members so far. Please ask one of them, or ask me again once its owner has typed `/hilo guests allow`.",
  tooOld:
    "I was away for days after you asked this, so I have not acted on it. Tell me if you still need it.",
  // A customer may read this, so it does not say that something is kept from them.
  diverted: "I am taking it up by DM with whoever asked.",
  noLongerReadable: "I cannot go on: this involves something that you can no longer read. Please ask again.",
  resultWithheld:
    "A Task has finished, but its result can be shown neither here nor by DM to whoever asked for it.",
  broken: "Something went wrong on my side, and I could not answer. Please ask again.",
} as const;

/** Only a reader of the conversation can stop an answer there, so the name is no news to the others. */
export function stoppedBy(name: string): string {
  return `${literal(name)} stopped me before I had answered. Ask again if you still need it.`;
}

export const PAUSE_NOTICES: Record<Pause | "behind", string> = {
  behind:
    "I am still busy with an earlier request. I will answer here as soon as I can, so you need not ask again.",
  unavailable:
    "My model is slow or down just now. I will answer here as soon as I can, so you need not ask again.",
  needs_admin:
    "My model's account needs attention, and I am telling the owners. I will answer here once that is mended, so you need not ask again.",
  budget:
    "Today's budget is spent. I will answer here after midnight UTC, unless you say `stop`. Commands still work.",
  share:
    "You have used your share of today's budget. I will answer here after midnight UTC, unless you say `stop`. Commands still work.",
};

export const FAILURE_NOTICES: Record<Failure | "waited_too_long", string> = {
  waited_too_long:
    "This has waited a day and I still cannot answer it, so I give it up. Please ask again later.",
  unavailable: "My model keeps failing on this request, though it answers others. Please ask in other words.",
  needs_admin: "My model cannot take this request. Whoever runs Hilo can find the cause with `hilo doctor`.",
  refused:
    "My model's provider declined this under its content rules. I leave the message out from now on, so you can ask in other words.",
  rejected: "My model refused the request. Whoever runs Hilo can find the cause with `hilo doctor`.",
  too_long: "That was more than my model can take in at once. Please ask for a smaller part.",
  no_call: "I could not put an answer together. Please ask again, perhaps in other words.",
  repeating: "I was going in circles, so I stopped. Please ask again, perhaps in other words.",
  step_limit: "That was more work than fits one answer. Ask me to do it as a Task in the background.",
};

/** A notice, followed by where to find each result among the inputs. */
export function withPointers(text: string, inputs: readonly Input[]): string {
  const tasks = inputs.filter(({ kind }) => kind === "result").map(({ entry }) => entry.author);
  const pointers = tasks.map((task) => `${task} has ended: \`/hilo task ${task}\` shows its result.`);
  return [text, ...pointers].join(" ").trim();
}
