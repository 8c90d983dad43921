import type { Clock } from "./clock.ts";

/** The result of `work`, or undefined if it takes longer than `limitMs`. The work itself goes on. */
export function within<T>(clock: Clock, limitMs: number, work: Promise<T>): Promise<T | undefined> {
  const late = Promise.withResolvers<undefined>();
  const cancel = clock.after(limitMs, () => late.resolve(undefined));
  return Promise.race([work, late.promise]).finally(cancel);
}
