import { expect, test } from "vitest";
import { connected } from "./harness.ts";

const PUBLIC = "all members";
const MEMBERS = "its members";
const NOBODY = "nobody";

test.each([
  ["a public channel", {}, PUBLIC, PUBLIC, PUBLIC],
  ["a private channel", { is_private: true }, MEMBERS, MEMBERS, MEMBERS],
  ["a group DM", { is_mpim: true, is_private: true }, MEMBERS, MEMBERS, MEMBERS],
  ["a Connect channel", { is_private: true, is_ext_shared: true }, MEMBERS, "unlisted", MEMBERS],
  ["a pending Connect channel", { is_pending_ext_shared: true }, PUBLIC, "unlisted", PUBLIC],
  ["a public Grid channel", { is_shared: true, is_org_shared: true }, PUBLIC, "unlisted", PUBLIC],
  [
    "a private Grid channel",
    { is_private: true, is_shared: true, is_org_shared: true },
    MEMBERS,
    MEMBERS,
    MEMBERS,
  ],
  ["a channel shared in an unknown way", { is_private: true, is_shared: true }, MEMBERS, "unlisted", MEMBERS],
  ["an archived channel", { is_archived: true }, PUBLIC, PUBLIC, NOBODY],
  ["a read-only channel", { is_read_only: true }, PUBLIC, PUBLIC, NOBODY],
  [
    "a channel for admins' posts",
    { properties: { posting_restricted_to: { type: ["admin"] } } },
    PUBLIC,
    PUBLIC,
    NOBODY,
  ],
] as const)("the readers and writers of %s", async (_, info, surely, possibly, writers) => {
  const { slack, ana, rosters } = await connected();
  const people = new Set([ana, slack.addPerson("gus", { guest: true })]);
  const circles = {
    [PUBLIC]: { allMembers: true, people },
    [MEMBERS]: { allMembers: false, people },
    [NOBODY]: { allMembers: false, people: new Set() },
    unlisted: "unlisted",
  };

  const conversation = await rosters.conversation(slack.addConversation(info, [...people]));
  expect(conversation?.surely).toEqual(circles[surely]);
  expect(conversation?.possibly).toEqual(circles[possibly]);
  expect(conversation?.writers).toEqual(circles[writers]);
});

test("a DM has one reader", async () => {
  const { ana, rosters } = await connected();
  const only = { allMembers: false, people: new Set([ana]) };
  const id = await rosters.openDm(ana);
  expect(await rosters.conversation(id)).toEqual({
    id,
    kind: "dm",
    name: "",
    surely: only,
    possibly: only,
    writers: only,
  });
});

test("lists go on past a short page", async () => {
  const { slack, rosters } = await connected();
  const members = Array.from({ length: 60 }, (_, index) => slack.addPerson(`person${index}`));
  const channel = slack.addChannel("big", { private: true, members });

  expect((await rosters.conversation(channel))?.surely.people).toEqual(new Set(members));
  expect((await rosters.people()).map((person) => person.id)).toEqual(expect.arrayContaining(members));
});

test("an outsider is found by id and is not among the people", async () => {
  const { slack, rosters } = await connected();
  const outsider = slack.addUser("olga", { team_id: "TOTHER" });

  expect(await rosters.person(outsider)).toMatchObject({ handle: "olga", standing: "outsider" });
  expect(await rosters.people()).not.toContainEqual(expect.objectContaining({ id: outsider }));
  expect(await rosters.person("UNOBODY")).toBeUndefined();
});

test("a private channel that Hilo has left does not exist", async () => {
  const { slack, ana, general, rosters } = await connected();
  const channel = slack.addChannel("secret", { private: true, members: [ana] });
  slack.leave(channel, slack.hilo);

  expect(await rosters.conversation(channel)).toBeUndefined();
  expect(await rosters.channels()).toEqual([{ id: general, name: "general", isPublic: true }]);
});

test("a conversation's facts and members are asked for at the same time", async () => {
  const { slack, general, rosters } = await connected();
  slack.fault = async () => {
    await expect
      .poll(() => slack.calls.has("conversations.info") && slack.calls.has("conversations.members"))
      .toBe(true);
    return undefined;
  };
  expect(await rosters.conversation(general)).toMatchObject({ name: "general" });
});

test("a lookup outlasts a passing fault, and fails on a lasting one instead of guessing", async () => {
  const { slack, general, rosters } = await connected();
  const faults = ["rate_limited", "server_error"] as const;
  let calls = 0;
  slack.fault = ({ method }) => (method === "conversations.members" ? faults[calls++] : undefined);
  expect(await rosters.conversation(general)).toMatchObject({ name: "general" });

  slack.fault = ({ method }) => (method === "conversations.members" ? "server_error" : undefined);
  await expect(rosters.conversation(general)).rejects.toMatchObject({ kind: "doubtful" });
});

test("a conversation that does not say what it is may be public, but is not surely so", async () => {
  const { slack, ana, rosters } = await connected();
  const unclear = slack.addConversation({ name: "unclear", is_channel: undefined }, [ana]);
  expect(await rosters.conversation(unclear)).toMatchObject({
    surely: { allMembers: false },
    possibly: { allMembers: true },
  });
});
