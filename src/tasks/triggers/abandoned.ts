import { outletOf } from "../../agent/run-state.ts";
import type { ChatEvent, Place } from "../../chat/types.ts";
import type { Outbox } from "../../delivery/outbox.ts";
import type { Directory } from "../../directory/directory.ts";
import { personName } from "../../directory/names.ts";
import { isReader } from "../../ifc/flow.ts";
import { unseal } from "../../ifc/sealed.ts";
import type { Queryable, Transaction } from "../../store/store.ts";
import { inline } from "../../support/inline.ts";
import { mayActFor } from "../standing.ts";
import { allTriggers, saveTrigger } from "./rows.ts";
import { nameOf, placeToPost, runsOnce, type Trigger } from "./trigger.ts";
import { planInWords } from "./words.ts";

// What happens when a trigger's creator has left, or can no longer read or write there.

/** Others miss what comes regularly. They do not miss a single run, or one person's reminder. */
function isMissed(trigger: Trigger): boolean {
  return !runsOnce(trigger) && trigger.reminder?.person === undefined;
}

/** The triggers that an event shows to have lost their creator. Any other is found out when it is due. */
export async function abandonedBy(
  store: Queryable,
  directory: Directory,
  event: ChatEvent,
): Promise<Trigger[]> {
  const { people } = directory;
  const mayHaveLeft =
    event.kind === "connected" || (event.kind === "person_changed" && !people.isServed(event.person.id));
  const changed = event.kind === "members_changed" ? event.conversation : undefined;
  if (!mayHaveLeft && changed === undefined) return [];

  await directory.resolve([]);
  const abandoned = [];
  for (const trigger of allTriggers(store).filter((each) => !each.pausedFor && isMissed(each))) {
    const { creator, place, inheritance } = trigger;
    const { authority, label } = inheritance;
    const audiences = [...label, place.conversation];
    if (changed === undefined ? people.isServed(creator) : !audiences.includes(changed)) continue;
    if (!(await mayActFor(directory, authority.people, label, place.conversation))) abandoned.push(trigger);
  }
  return abandoned;
}

/** The DMs of the owners who could take it over. The others must not learn that it exists. */
export async function ownersToTell(directory: Directory, trigger: Trigger): Promise<Place[]> {
  const { label, creator } = trigger;
  const owners = isMissed(trigger) ? directory.people.owners : [];
  const readers = owners.filter((owner) => owner !== creator && isReader(owner, label, directory));
  const dms = await Promise.all(readers.map((owner) => directory.dmThatMayRead(owner, label)));
  return dms.filter((dm) => dm !== undefined);
}

export function pauseAsAbandoned(
  tx: Transaction,
  { directory, outbox }: { directory: Directory; outbox: Outbox },
  trigger: Trigger,
  dms: { creator: Place | undefined; owners: readonly Place[] },
): void {
  const { id, label, inheritance } = trigger;
  saveTrigger(tx, { ...trigger, pausedFor: "access", pausedUntilMs: undefined });
  const remedy = `Once you have, start it again with \`/hilo schedules resume ${id}\`.`;
  outbox.notice(
    tx,
    dms.creator,
    `Your ${nameOf(trigger)} is paused, as you no longer have the access that it needs. ${remedy}`,
  );

  const name = inline(personName(directory, trigger.creator));
  const news = `${trigger.event ? "Trigger" : "Schedule"} ${id} is paused, as ${name} no longer has the access that it needs.`;
  const command = `schedules take ${id}`;
  const text = [
    news,
    `> ${inline(unseal(trigger.goal), 1000)} · ${inline(planInWords(directory, trigger))}`,
    `You can take it over, and it then runs for you, with your access: \`/hilo ${command}\`.`,
  ].join("\n\n");
  const buttons = [{ label: "Take over", command }];
  for (const place of dms.owners)
    outbox.post(tx, { kind: "post", role: "aside", place, text, buttons }, label);

  // A channel that counts on its alerts being answered must hear it. For a schedule, an owner's knowing is enough.
  const isOffered = dms.owners.length > 0;
  if (!isMissed(trigger) || (isOffered && !trigger.event)) return;
  const advice = isOffered
    ? "I have asked an owner to take it over."
    : "Ask me for a new one if you still want it.";
  const outlet = outletOf({ diversion: inheritance.diversion, place: placeToPost(directory, trigger) });
  if (outlet?.conversation !== dms.creator?.conversation) outbox.notice(tx, outlet, `${news} ${advice}`);
}
