import { type Place, UNTHREADED } from "../chat/types.ts";
import { placeKey } from "../store/entry.ts";
import { setSetting, setting } from "../store/settings.ts";
import type { Queryable, Transaction } from "../store/store.ts";

/** For a thread, or with `UNTHREADED` for all of a conversation. */
export function setMuted(tx: Transaction, place: Place, isMuted: boolean): void {
  setSetting(tx, `mute:${placeKey(place)}`, isMuted ? "on" : "off");
}

/** A thread's own setting comes before its conversation's. */
export function isMuted(store: Queryable, place: Place): boolean {
  const own = setting(store, `mute:${placeKey(place)}`);
  return (own ?? setting(store, `mute:${placeKey({ ...place, thread: UNTHREADED })}`)) === "on";
}
