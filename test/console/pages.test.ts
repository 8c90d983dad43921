import { describe, expect, test } from "vitest";
import { GET_ROUTES } from "../../src/console/site.ts";
import { audit } from "../../src/store/audit.ts";
import { call, type Script, send } from "../fakes/model.ts";
import { inputsOf, isTurn, isWorker, linkTo, refOf, setUpHilo, storedTask, viewerFor } from "../harness.ts";
import { signIn } from "./visitor.ts";

const SECRET = "kumquat";

/** Leaves the secret in everything that Hilo keeps, and ends by asking for a release. */
const script: Script = (request) => {
  const made = request.calls.length;
  if (isWorker(request)) {
    const file = call("shell", { command: `echo '<script>${SECRET}</script>' > ${SECRET}.html` });
    return made === 0 ? file : call("task_ask", { question: `Which ${SECRET}?` });
  }
  if (!isTurn(request)) return send("fine");
  if (!inputsOf(request).includes(SECRET)) return send("Hello.");
  const moves = [
    call("facts_update", { add: [`The ${SECRET} is ripe`] }),
    call("memory_write", { kind: "general", subject: SECRET, text: SECRET, sources: [] }),
    call("skill_write", { name: SECRET, description: SECRET, instructions: SECRET }),
    call("schedule", { goal: `Water the ${SECRET}`, when: "0 9 1 1 *", zone: "UTC" }),
    call("task_start", { goal: `Count the ${SECRET}`, sources: [] }),
    send(`We sell the ${SECRET}`, { to: "#general" }),
  ];
  return moves[made] ?? call("request_release");
};

async function startWithSecret() {
  const hilo = await setUpHilo("slack", { script, speed: 20 });
  const board = hilo.chat.addChannel("boardroom", { private: true, members: [hilo.alice] });
  await hilo.start();
  const as = async (person: string) => signIn(await hilo.chat.command(person, hilo.general, "console"));
  await hilo.ask(hilo.bob, hilo.general, "@hilo hi");
  const bob = await as(hilo.bob);
  const tellSecret = async () => {
    await hilo.ask(hilo.alice, board, `@hilo the ${SECRET}`);
    await expect.poll(() => storedTask(hilo, "T-1")?.state).toBe("waiting");
    await hilo.idle();
  };
  return { hilo, board, as, bob, tellSecret };
}

describe("the console's pages", () => {
  test("what a private channel holds is there for its reader, and for nobody else, owners included", async () => {
    const { hilo, board, as, bob, tellSecret } = await startWithSecret();
    await tellSecret();
    const { knowledge, files } = hilo.services;
    const viewer = viewerFor(hilo, hilo.alice);
    const [fact] = await knowledge.facts.list(viewer);
    const [memory] = await knowledge.memory.list(viewer, { limit: 1 });
    const file = `/files/${(await viewer.open(files.ofTask("T-1")))[0]?.ref}`;
    const things = ["/tasks/T-1", file, `/facts/${fact?.ref}`, `/memory/${memory?.ref}`, `/skills/${SECRET}`];
    things.push(`/conversation?in=${board}`);
    const lists = ["/", "/tasks", "/releases", "/facts", "/memory", "/skills", "/schedules"];

    const alice = await as(hilo.alice);
    for (const path of [...things, ...lists]) expect(await alice.text(path), path).toContain(SECRET);
    for (const path of ["/audit", "/spend"]) expect(await alice.text(path), path).toContain("#boardroom");
    expect((await alice.get(file)).headers.get("content-disposition")).toMatch(/^attachment/);

    for (const other of [bob, await as(hilo.chat.owner)]) {
      for (const path of things) expect((await other.get(path)).status, path).toBe(404);
      for (const path of GET_ROUTES)
        expect(await other.text(path), path).not.toMatch(/kumquat|boardroom|T-1\b/);
      expect(await other.text("/tasks/T-1")).toBe(await other.text("/tasks/T-99"));
      expect((await other.post("/tasks/T-1/cancel")).status).toBe(422);
    }

    hilo.chat.leave(board, hilo.alice);
    await hilo.chat.settled();
    for (const path of [...things, ...lists]) expect(await alice.text(path), path).not.toContain(SECRET);
  });

  test("a reply in the conversation links to its sources", async () => {
    const { hilo, bob } = await startWithSecret();
    const source = hilo.chat.say(hilo.alice, hilo.general, "we ship in May");
    hilo.model.script = ({ prompt }) => send("In May", { sources: [refOf(prompt, "we ship in May")] });
    await hilo.ask(hilo.bob, hilo.general, "@hilo when?");
    expect(await bob.text("/conversation")).toContain(linkTo(hilo, source));
  });

  test("hidden spend is one sum for an owner, and is in nobody else's chart", async () => {
    const { hilo, as, bob, tellSecret } = await startWithSecret();
    const chartOf = async (visitor: typeof bob) =>
      /<figure.*<\/figure>/s.exec(await visitor.text("/spend"))![0];
    const before = await chartOf(bob);
    await tellSecret();
    expect(await chartOf(bob)).toBe(before);
    const total = hilo.services.spend.tokensToday.toLocaleString("en");
    expect(await chartOf(await as(hilo.chat.owner))).toContain(`${total} tokens`);
  });

  test("pages are counted in records that the person may read", async () => {
    const { hilo, board, bob } = await startWithSecret();
    await hilo.services.store.commit((tx) => {
      for (let number = 1; number <= 600; number++) {
        const label = [number % 10 === 0 ? hilo.general : board];
        audit(tx, { event: "changed", detail: `Record ${number}.`, label });
      }
    });
    const recordsOn = async (page: number) => (await bob.text(`/audit?page=${page}`)).match(/Record \d+/g);
    expect(await recordsOn(1)).toHaveLength(50);
    expect(await recordsOn(2)).toEqual(
      Array.from({ length: 10 }, (_, index) => `Record ${100 - 10 * index}`),
    );
  });

  test("a live update does not stir for hidden activity", async () => {
    const { hilo, bob, tellSecret } = await startWithSecret();
    const tags = new Map<string, string | null>();
    for (const path of [
      "/conversation",
      "/tasks",
      "/releases",
      "/audit",
      "/facts",
      "/memory",
      "/schedules",
    ]) {
      tags.set(path, (await bob.get(path, { "x-console": "refresh" })).headers.get("etag"));
    }
    const statusOf = async (path: string) =>
      (await bob.get(path, { "x-console": "refresh", "if-none-match": tags.get(path) })).status;
    await tellSecret();
    for (const path of tags.keys()) expect(await statusOf(path), path).toBe(304);
    await hilo.ask(hilo.bob, hilo.general, "@hilo again");
    expect(await statusOf("/conversation")).toBe(200);
  });

  test("a Task is steered and cancelled, and a schedule paused, as by the commands", async () => {
    const { hilo, as, tellSecret } = await startWithSecret();
    await tellSecret();
    const alice = await as(hilo.alice);
    await alice.post("/tasks/T-1/change", { text: "The big ones" });
    expect(await alice.text("/tasks/T-1")).toContain("T-1 will follow your change");
    await alice.post("/tasks/T-1/cancel");
    expect(storedTask(hilo, "T-1")?.state).toBe("cancelled");
    await alice.post("/schedules/S-1/pause");
    expect(await hilo.chat.command(hilo.alice, hilo.general, "schedules")).toContain("paused");
  });
});
