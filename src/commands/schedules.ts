import { personName } from "../directory/names.ts";
import { RequestError } from "../support/errors.ts";
import { inline } from "../support/inline.ts";
import type { Asker } from "./asker.ts";
import { firstWord } from "./first-word.ts";

const MAX_LISTED = 60;

export async function schedules(asker: Asker, args: string): Promise<string> {
  const { word: action, rest } = firstWord(args);
  if (action === "") return list(asker);
  if (action === "pause" || action === "resume" || action === "delete") {
    return asker.schedules[action](asker, firstWord(rest).word);
  }
  throw new RequestError(
    "Use `/hilo schedules`, or add `pause`, `resume` or `delete` and an id such as S-3.",
  );
}

async function list({ schedules, viewer, person, directory }: Asker): Promise<string> {
  const all = await schedules.list(viewer);
  if (all.length === 0)
    return 'There are no schedules that you may read. Ask me for one: "every Monday at 9, sum up #support".';

  const ownFirst = all.toSorted((a, b) => Number(b.creator === person) - Number(a.creator === person));
  const lines = ownFirst.slice(0, MAX_LISTED).map(({ id, status, cron, creator, goal }) => {
    const pattern = cron === undefined ? [] : [`cron ${inline(cron)}`];
    const parts = [`**${id}**`, inline(status), ...pattern, `for ${inline(personName(directory, creator))}`];
    return `- ${[...parts, inline(goal)].join(" · ")}`;
  });
  if (all.length > MAX_LISTED) lines.push(`- and ${all.length - MAX_LISTED} more of other people's`);
  return lines.join("\n");
}
