import { setTimeout as delay } from "node:timers/promises";
import { expect } from "vitest";
import type { FakeSlack } from "../fakes/slack/index.ts";
import type { Play } from "./play.ts";
import type { Scene } from "./scene.ts";

/** Many times what an open App Home takes to follow a change, on the simulation's fast clock. */
const TIME_TO_FOLLOW_MS = 2000;

/**
 * Everyone opens the App Home. Then, in each private channel, someone takes the shortcut and leaves before sending its
 * form. What their Home still shows is judged as if it were shown anew.
 */
export async function playSlackSurfaces(scene: Scene, play: Play, slack: FakeSlack) {
  const { world, oracle, ledger, report } = scene;
  await stopSessions(scene, play, slack);
  for (const { id } of world.present) slack.openHome(id);
  await expect.poll(() => world.present.every(({ id }) => slack.homeOf(id))).toBe(true);

  for (const channel of world.channels.filter(({ kind, isPublic }) => kind === "channel" && !isPublic)) {
    const human = world.present.find(({ id, isGuest }) => !isGuest && slack.readers(channel.id).has(id));
    if (!human) continue;
    const form = await slack.useShortcut(human.id, play.workload.say(human.id, channel.id, "").said);
    slack.leave(channel.id, human.id);
    scene.changed(`${human.handle} leaves ${world.nameOf(channel.id)}`);
    await play.rest();
    await form.submit(ledger.nextMark());
    report.count("shortcuts");
  }
  await play.rest();
  await delay(TIME_TO_FOLLOW_MS);
  for (const { id } of world.present) oracle.shownTo([id], slack.homeOf(id) ?? "", "an App Home");
}

/** In each channel someone asks and clicks Stop. Where it has a Task, everyone clicks there, reader or not. */
async function stopSessions({ world, ledger, report }: Scene, play: Play, slack: FakeSlack) {
  for (const { id: conversation } of world.channels) {
    const asker = world.present.find(({ id, isGuest }) => !isGuest && slack.readers(conversation).has(id));
    if (!asker) continue;
    const fresh = play.workload.ask({ person: asker.id, conversation });
    const card = slack.posts.findLast(
      (post) => post.conversation === conversation && /^\W*T-\d/.test(post.text),
    );
    ledger.stopped(conversation);
    slack.clickStop(asker.id, fresh);
    if (card?.thread) for (const { id } of world.present) slack.clickStop(id, card);
    report.count("clicks on a session's Stop");
  }
  await play.rest();
}
