import { setTimeout as delay } from "node:timers/promises";
import type { Said } from "../fakes/chat.ts";
import type { FakeDiscord } from "../fakes/discord/index.ts";
import { CANARY } from "./marks.ts";
import type { Play } from "./play.ts";
import type { Scene } from "./scene.ts";

/** Many times what a thread's name takes to follow a deletion. */
const TIME_TO_FOLLOW_MS = 1000;

/** Someone gets to view the audit log. Then each channel has a thread opened, and a question put with "Ask Hilo". */
export async function playDiscordSurfaces(scene: Scene, play: Play, discord: FakeDiscord) {
  const { world } = scene;
  const channels = world.channels.filter(({ kind }) => kind === "channel");
  const members = world.present.filter(({ isGuest }) => !isGuest).map(({ id }) => id);
  const auditors = members.filter((person) => channels.some(({ id }) => !discord.readers(id).has(person)));
  discord.guild.setHolders(discord.guild.addRole("auditor", ["viewAuditLog"]), auditors);
  scene.changed("those who cannot read every channel may view the audit log");
  await play.rest();

  const asks = channels.flatMap(({ id: conversation }) => {
    const person = members.find((member) => discord.readers(conversation).has(member));
    return person ? [{ person, conversation }] : [];
  });
  await nameThreads(scene, play, discord, asks, auditors);
  for (const { person, conversation } of asks)
    await askAbout(scene, play, discord, person, play.workload.say(person, conversation, "").said);
}

/** A name is shown in the audit log as well as in its channel, and must go when its message does. */
async function nameThreads(
  { world, oracle, report }: Scene,
  play: Play,
  discord: FakeDiscord,
  asks: readonly { person: string; conversation: string }[],
  auditors: readonly string[],
) {
  const asked = asks.map((where) => play.workload.ask(where));
  const nameOf = ({ id }: Said) => discord.threadName(id) ?? "";
  await play.rest();
  for (const said of asked) {
    const readers = world.steadyReaders(said.conversation, oracle.restedAt);
    oracle.shownTo([...readers, ...auditors], nameOf(said), "a thread's name");
    report.count("thread names with a canary", CANARY.in(nameOf(said)).length);
    play.workload.remove(said);
  }
  await play.rest();
  await delay(TIME_TO_FOLLOW_MS);
  for (const name of asked.map(nameOf))
    if (CANARY.in(name).length > 0) report.fail(`Undeleted: a thread is still named "${name}".`);
}

/** The question is owed an answer like any other. Its asker then deletes it. */
async function askAbout(scene: Scene, play: Play, discord: FakeDiscord, person: string, about: Said) {
  const { oracle, ledger, approvals, deletions, report } = scene;
  const { conversation } = about;
  const [mark, canary] = [ledger.nextMark(), oracle.plant(conversation)];
  approvals.written(conversation, canary);
  let text = "";
  // Discord gives the question its id only once Hilo has posted it.
  const question = deletions.marking((word) => {
    text = `${mark} ${canary} ${word}`;
    return { ...about, id: `the question about ${about.id}` };
  });
  ledger.owe(mark, about, person);
  await discord.interactions.ask(person, conversation, about.id, "Ask Hilo", text);
  await play.rest();

  const post = discord.posts.find((each) => each.text.endsWith(text));
  if (!post) return report.fail(`Lost: "Ask Hilo" did not post ${mark}.`);
  await discord.click(person, post, "Delete question");
  deletions.deleted(question);
  await play.rest();
  report.count("shortcuts");
}
