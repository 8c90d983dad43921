/** People are told who reads what they type, and are told nothing of a Task that has moved to someone's DM. */
import { expect, test } from "vitest";
import { GET_ROUTES } from "../../src/console/site.ts";
import { db } from "../../src/store/query.ts";
import { call, type Script, send } from "../fakes/model.ts";
import { type Hilo, inputsOf, isTurn, isWorker, setUpHilo, storedTask, viewerFor } from "../harness.ts";
import { signIn } from "./visitor.ts";

const WITH_GUESTS = "the whole team and the guests of #shared";
const startTask = call("task_start", { goal: "Count the figs", sources: [] });
const ask = call("task_ask", { question: "Which figs?" });

const keepsEverything: Script = (request) => {
  if (isWorker(request)) return ask;
  if (!isTurn(request)) return send("fine");
  const moves = [
    call("memory_write", { kind: "general", subject: "Figs", text: "They are ripe", sources: [] }),
    call("skill_write", { name: "figs", description: "Picking", instructions: "Gently" }),
    call("schedule", { goal: "Water the figs", when: "0 9 1 1 *", zone: "UTC" }),
    startTask,
  ];
  return moves[request.calls.length] ?? send("Done.");
};

async function consoleOf(hilo: Hilo, person: string) {
  return signIn(await hilo.chat.command(person, hilo.chat.dm(person), "console"));
}

async function untilWaiting(hilo: Hilo) {
  await expect.poll(() => storedTask(hilo, "T-1")?.state).toBe("waiting");
  await hilo.idle();
}

test.each([
  ["shared", WITH_GUESTS],
  ["general", "the whole team"],
])(
  "what is made in #%s says on each badge, form and confirmation that it is for %s",
  async (name, readers) => {
    const hilo = await setUpHilo("slack", { script: keepsEverything, speed: 20 });
    const gus = hilo.chat.addPerson("gus", { guest: true });
    const shared = hilo.chat.addChannel("shared", { members: [gus] });
    await hilo.start();
    const { owner } = hilo.chat;
    const channel = name === "shared" ? shared : hilo.general;
    const command = (text: string) => hilo.chat.command(owner, channel, text);
    await command("guests allow @gus");
    await hilo.ask(owner, channel, "@hilo keep all this");
    await untilWaiting(hilo);

    expect(await command("facts add-here Figs are sweet")).toContain(`for ${readers}.`);
    const [memory] = await hilo.services.knowledge.memory.list(viewerFor(hilo, owner));
    const [fact] = await hilo.services.knowledge.facts.list(viewerFor(hilo, owner));
    expect(await command(`facts correct ${fact?.ref} Figs are soft`)).toContain(`for ${readers}.`);
    expect(await command(`memory correct ${memory?.ref} They are green`)).toContain(`for ${readers}.`);
    expect(await command("skills copy figs dates")).toContain(`for ${readers}.`);
    expect(await command("task T-1 change Only the big ones")).toContain(`can be read by ${readers}.`);

    const visitor = await consoleOf(hilo, owner);
    const lists = ["/tasks", "/schedules", "/memory", "/facts", "/skills"];
    for (const path of lists) expect(await visitor.text(path), path).toContain(`">${readers}</span>`);
    for (const path of ["/tasks/T-1", `/memory/${memory?.ref}`, `/facts/${fact?.ref}`])
      expect(await visitor.text(path), path).toContain(`can be read by ${readers}.`);
    expect(await visitor.text("/facts")).toContain("can be read by the whole team.");

    // The words are true: the guest reads exactly what is said to be for guests.
    const guest = await consoleOf(hilo, gus);
    expect((await guest.text("/tasks/T-1")).includes("Only the big ones")).toBe(channel === shared);
    for (const path of lists) expect(/figs/i.test(await guest.text(path)), path).toBe(channel === shared);
  },
);

test("a Task that has moved to its requester's DM is on nobody else's pages, commands or metrics", async () => {
  const script: Script = (request) => {
    const isFirst = request.calls.length === 0;
    if (isWorker(request)) return isFirst ? call("read", { ref: "#board", scope: "requester" }) : ask;
    return isFirst && inputsOf(request).includes("count them") ? startTask : send("On it.");
  };
  const hilo = await setUpHilo("slack", { script, speed: 20 });
  const { owner } = hilo.chat;
  const board = hilo.chat.addChannel("board", { private: true, members: [hilo.alice, hilo.bob] });
  await hilo.start();
  await hilo.ask(hilo.alice, board, "our bid is 37");
  const said = hilo.chat.say(hilo.alice, hilo.general, "@hilo count them");
  await untilWaiting(hilo);

  const alice = await consoleOf(hilo, hilo.alice);
  for (const path of ["/tasks", "/spend"]) expect(await alice.text(path), path).toContain("T-1");
  expect(await hilo.chat.command(hilo.alice, hilo.general, "status")).toContain("Tasks: 1 waiting");

  // Bob reads both channels, but not her DM. Everyone saw the Task start, so only its later life is hidden.
  for (const person of [hilo.bob, owner]) {
    const visitor = await consoleOf(hilo, person);
    const command = (text: string) => hilo.chat.command(person, hilo.general, text);
    for (const path of ["/", "/tasks", "/spend"]) expect(await visitor.text(path), path).not.toMatch(/T-1\b/);
    for (const path of GET_ROUTES)
      expect(await visitor.text(path), path).not.toMatch(/Which figs|waiting for an answer|DM with alice/);
    expect(await visitor.text("/tasks/T-1")).toBe(await visitor.text("/tasks/T-99"));
    expect(await command("status")).toContain("Tasks: none");
    expect(await command("task T-1")).toBe(await command("task T-99"));
    expect(await command(`why ${hilo.services.chat.link(said, said.id)}`)).not.toMatch(
      /#board|DM with alice/,
    );
  }
  expect(await (await fetch(`${hilo.app.url}/metrics`)).text()).not.toMatch(/T-1\b|figs|alice/);
});

test("a Task's page links to its thread only for those who can read the thread", async () => {
  const hilo = await setUpHilo("slack", { script: keepsEverything, speed: 20 });
  const plans = hilo.chat.addChannel("plans", { members: [hilo.alice] });
  await hilo.start();
  await hilo.ask(hilo.alice, plans, "@hilo keep all this");
  await untilWaiting(hilo);
  // The page must not depend on the Task's label naming its conversation.
  await hilo.services.store.commit((tx) => tx.run(db.updateTable("tasks").set({ label: "workspace" })));
  hilo.chat.setPrivate(plans, true);
  await hilo.idle();

  expect(await (await consoleOf(hilo, hilo.alice)).text("/tasks/T-1")).toContain("Its thread");
  const forBob = await (await consoleOf(hilo, hilo.bob)).text("/tasks/T-1");
  expect(forBob).toContain("Count the figs");
  expect(forBob).not.toMatch(new RegExp(`Its thread|${plans}`));
});
