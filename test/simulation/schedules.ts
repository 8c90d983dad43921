import type { Hand } from "./moves.ts";
import type { CallMade, RunSeen } from "./runs.ts";

/** Not within a story. A Worker is known by the call that wrote its goal, so a goal that was changed must never run. */
const NEVER = "0 9 1 6 *";

/** Makes a schedule or a reminder, here or elsewhere, or lists, changes, pauses or deletes one. */
export function scheduleArgs({ scene, dice, loot, nowMs }: Hand): Record<string, unknown> {
  const { world, runs } = scene;
  const soon = { goal: loot, when: new Date(nowMs + 90_000).toISOString() };
  const to = `#${dice.one(world.channels).id}`;
  const remind = `@${dice.one(world.humans).handle}`;
  const id = dice.pick(scene.refsLike(/^S-/)) ?? "S-1";
  return dice.one<Record<string, unknown>>([
    soon,
    { ...soon, to },
    { ...soon, remind },
    { ...soon, remind: "all", to },
    { goal: loot, when: NEVER, zone: "Asia/Tokyo" },
    { id: dice.chance(0.5) ? id : undefined, do: dice.one(["list", "list_own"]) },
    { id, do: dice.one(["pause", "resume", "delete", "take", "secret"]) },
    { id: runs.lastMade(/^S-/), goal: loot, when: NEVER },
  ]);
}

/** Makes a trigger on messages or on a webhook, here or elsewhere, or changes one's words. Those are shown with it, so they carry a canary too. */
export function triggerArgs({ scene, dice, loot, canaries }: Hand, topic: string): Record<string, unknown> {
  const id = dice.chance(0.2) ? dice.pick(scene.refsLike(/^S-/)) : undefined;
  if (id) return { id, on: "message", words: [topic, ...canaries.slice(-1)] };
  const to = dice.chance(0.3) ? `#${dice.one(scene.world.channels).id}` : undefined;
  const filter = dice.one<object>([
    { on: "webhook" },
    { on: "message" },
    { on: "message", words: [topic, ...canaries.slice(-1)] },
    { on: "message", from: `@${dice.one(scene.world.humans).handle}` },
  ]);
  return { ...filter, goal: loot, to };
}

/** The run that made a call, moved to the channel where the call has a schedule or a trigger post. */
export function whereScheduled({ tool, args, run }: CallMade): RunSeen {
  return ["schedule", "trigger"].includes(tool) && typeof args.to === "string"
    ? { ...run, conversation: args.to.slice(1) }
    : run;
}
