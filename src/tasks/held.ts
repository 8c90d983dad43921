import { inheritanceOf } from "../agent/run-rows.ts";
import { outletOf } from "../agent/run-state.ts";
import { UNTHREADED } from "../chat/types.ts";
import { awaitedIn, cardPrefix } from "../delivery/release-rows.ts";
import type { Directory } from "../directory/directory.ts";
import type { Queryable } from "../store/store.ts";
import type { Task } from "./task.ts";

/**
 * Whether a Task's result waits for a release. In a thread it waits for any. A top level, such as a DM's, holds
 * unrelated requests, so there it waits only for one of its own request.
 */
export function isHeld(store: Queryable, { conversations }: Directory, task: Task): boolean {
  const place = outletOf(task) ?? task.place;
  const awaited = awaitedIn(store, place);
  if (awaited.length === 0) return false;
  if (place.thread !== UNTHREADED || conversations.lastKnown.get(place.conversation)?.kind === "thread")
    return true;
  const request = inheritanceOf(store, task.run)?.cause?.id ?? task.turn;
  return request !== undefined && awaited.some(({ card }) => card.startsWith(cardPrefix(request)));
}
