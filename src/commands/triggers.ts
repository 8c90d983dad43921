import type { Suggestion } from "../chat/types.ts";
import { personName } from "../directory/names.ts";
import { RequestError } from "../support/errors.ts";
import { inline } from "../support/inline.ts";
import type { ListedTrigger } from "../tasks/triggers/access.ts";
import { VERBS } from "../tasks/triggers/changes.ts";
import type { Asker } from "./asker.ts";
import { firstWord } from "./first-word.ts";

const PAGE_LENGTH = 25;

export const TRIGGER_ORDER: RegExp = /^(\d+|(pause|resume|delete|take|secret)\s+[`*_"“]*S-?\d+[`*_"”.!]*)?$/i;

export async function triggers(asker: Asker, args: string): Promise<string> {
  const { word: action, rest } = firstWord(args);
  if (/^\d*$/.test(args.trim())) return list(asker, Number(args) || 1);
  const verb = VERBS.find((each) => each === action);
  if (verb) return inline(await asker.triggers.act(asker, verb, firstWord(rest).word), Infinity);
  throw new RequestError(
    "Use `/hilo schedules`, or add `pause`, `resume`, `delete`, `take` or `secret` and an id such as S-3. To change one, just tell me.",
  );
}

/** Nothing is offered before the action is typed, so that Enter on the bare verb still lists them. */
export async function offerTriggers({ triggers, viewer }: Asker, args: string): Promise<Suggestion[]> {
  const verb = VERBS.find((each) => each === firstWord(args).word);
  const all = verb ? await triggers.list(viewer) : [];
  return all.map(({ id, plan, goal }) => ({ args: `${verb} ${id}`, about: `${goal} · ${plan}` }));
}

async function list(asker: Asker, page: number): Promise<string> {
  const { triggers, viewer, person } = asker;
  const all = await triggers.list(viewer);
  if (all.length === 0)
    return 'There are no schedules or triggers that you may read. Ask me for one: "every Monday at 9, sum up #support", or "when the alert bot posts here, look into it".';

  const ownFirst = all.toSorted((a, b) => Number(b.creator === person) - Number(a.creator === person));
  const end = page * PAGE_LENGTH;
  const lines = ownFirst.slice(end - PAGE_LENGTH, end).map((trigger) => `- ${triggerLine(asker, trigger)}`);
  if (lines.length === 0) throw new RequestError(`The last page is ${Math.ceil(all.length / PAGE_LENGTH)}.`);
  if (all.length > end) lines.push(`- and ${all.length - end} more: \`/hilo schedules ${page + 1}\``);
  return lines.join("\n");
}

export function triggerLine({ viewer, directory }: Asker, trigger: ListedTrigger): string {
  const { id, plan, status, creator, place, goal } = trigger;
  const whose = `for ${personName(directory, creator)} in ${viewer.nameOf(place.conversation)}`;
  return `**${id}** · ${[plan, status, whose, goal].map((part) => inline(part)).join(" · ")}`;
}
