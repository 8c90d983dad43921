import { expect, test } from "vitest";
import { db } from "../../src/store/query.ts";
import { call, type Script, type ScriptRequest, send } from "../fakes/model.ts";
import { gatedScript, type Hilo, inputsOf, isTurn, isWorker, linkTo, refOf, setUpHilo } from "../harness.ts";

const FILLER = "We went through the usual points again. ".repeat(45);

/** Keeps each line that has a KEY word, from the earlier summary and from the entries. */
const summariser: Script = ({ prompt }) => ({
  text: `Summary: ${[...new Set(prompt.match(/KEY\w+/g))].join(" ")}`,
});

async function start(summarise: Script = summariser) {
  const hilo = await setUpHilo("slack", {
    script: (request) => (isTurn(request) ? send("Noted.") : summarise(request)),
  });
  const guest = hilo.chat.addPerson("gus", { guest: true });
  const shared = hilo.chat.addChannel("shared", { members: [guest] });
  await hilo.start();
  const summaryCalls = () => hilo.model.requests.filter((request) => !isTurn(request));
  return { hilo, shared, summaryCalls };
}

async function chatter(hilo: Hilo, conversation: string, messages: number) {
  for (let index = 0; index < messages; index++) await hilo.ask(hilo.alice, conversation, `@hilo ${FILLER}`);
}

async function promptFor(hilo: Hilo, person: string, conversation: string): Promise<ScriptRequest> {
  await hilo.ask(person, conversation, "@hilo hello");
  return hilo.model.requests.findLast(isTurn)!;
}

test("old exchanges live on in the summary, which stands before the new request and not in it", async () => {
  const { hilo, shared, summaryCalls } = await start();
  await hilo.ask(hilo.bob, hilo.general, "@hilo KEYmarch please order the laptops");
  await chatter(hilo, hilo.general, 26);
  expect(summaryCalls().length).toBeGreaterThanOrEqual(2);
  await hilo.restart();

  const request = await promptFor(hilo, hilo.bob, hilo.chat.dm(hilo.bob));
  expect(request.prompt).toContain("Summary: KEYmarch");
  expect(request.prompt).not.toContain("order the laptops");
  expect(inputsOf(request)).not.toContain("KEYmarch");
  expect((await promptFor(hilo, hilo.bob, shared)).prompt).not.toContain("KEYmarch");
});

test("a private conversation has its own summary, which no other is shown", async () => {
  const { hilo } = await start();
  const dm = hilo.chat.dm(hilo.alice);
  await hilo.ask(hilo.alice, dm, "KEYsalary");
  await chatter(hilo, dm, 14);
  await chatter(hilo, hilo.general, 14);
  expect((await promptFor(hilo, hilo.alice, dm)).prompt).toContain("Summary: KEYsalary");
  expect((await promptFor(hilo, hilo.alice, hilo.general)).prompt).not.toContain("KEYsalary");
});

test("messages are answered while a summary is being written", async () => {
  const gate = gatedScript(summariser);
  const { hilo, summaryCalls } = await start(gate.script);
  await chatter(hilo, hilo.general, 16);
  expect(summaryCalls()).toHaveLength(1);
  expect(hilo.postsIn(hilo.general)).toHaveLength(16);
  gate.open();
});

test("while summaries fail, the view stays within its budget, and a later one loses nothing", async () => {
  let isDown = true;
  const { hilo, summaryCalls } = await start((request) => (isDown ? { status: 400 } : summariser(request)));
  await hilo.ask(hilo.bob, hilo.general, "@hilo KEYearly");
  await chatter(hilo, hilo.general, 40);
  expect(Math.max(...hilo.model.requests.filter(isTurn).map(({ prompt }) => prompt.length))).toBeLessThan(
    55_000,
  );
  expect(summaryCalls()).toHaveLength(1);

  isDown = false;
  hilo.clock.advance(10 * 60_000);
  await chatter(hilo, hilo.general, 2);
  expect((await promptFor(hilo, hilo.bob, hilo.general)).prompt).toContain("Summary: KEYearly");
});

test("a summary that was cut off is never stored", async () => {
  const { hilo, summaryCalls } = await start(() => ({ text: "Summary: half", isCutOff: true }));
  await hilo.ask(hilo.bob, hilo.general, "@hilo KEYearly");
  await chatter(hilo, hilo.general, 14);
  expect(summaryCalls()).toHaveLength(1);
  const { prompt } = await promptFor(hilo, hilo.bob, hilo.chat.dm(hilo.bob));
  expect(prompt).toContain("KEYearly");
  expect(prompt).not.toContain("In summary");
});

test("a message that the provider refuses to summarise is left out of the summary", async () => {
  const { hilo } = await start((request) =>
    request.prompt.includes("KEYflagged") ? "refuse" : summariser(request),
  );
  await hilo.ask(hilo.bob, hilo.general, "@hilo KEYkept");
  await hilo.ask(hilo.bob, hilo.general, "@hilo KEYflagged");
  await chatter(hilo, hilo.general, 14);
  await expect
    .poll(async () => (await promptFor(hilo, hilo.bob, hilo.general)).prompt)
    .toContain("Summary: KEYkept\n");
});

test("a deleted message leaves the summary too", async () => {
  const { hilo } = await start();
  await hilo.ask(hilo.bob, hilo.general, "@hilo KEYkept");
  const regretted = hilo.chat.say(hilo.bob, hilo.general, "@hilo KEYregretted");
  await chatter(hilo, hilo.general, 14);
  expect((await promptFor(hilo, hilo.bob, hilo.general)).prompt).toContain("Summary: KEYkept KEYregretted");

  hilo.chat.remove(regretted);
  expect((await promptFor(hilo, hilo.bob, hilo.general)).prompt).not.toContain("KEYregretted");
  await expect
    .poll(async () => (await promptFor(hilo, hilo.bob, hilo.general)).prompt)
    .toContain("Summary: KEYkept\n");
});

test.each([
  ["in its first version", 0],
  ["in a later version", 14],
])("a channel that turns private leaves the main summary, which it entered %s", async (_, earlier) => {
  const { hilo } = await start();
  const deals = hilo.chat.addChannel("deals", { members: [hilo.alice] });
  await hilo.ask(hilo.bob, hilo.general, "@hilo KEYkept");
  await chatter(hilo, hilo.general, earlier);
  await hilo.ask(hilo.alice, deals, "@hilo KEYmerger");
  await chatter(hilo, hilo.general, 14);
  const promptForBob = async () => (await promptFor(hilo, hilo.bob, hilo.general)).prompt;
  expect(await promptForBob()).toContain("Summary: KEYkept KEYmerger");

  hilo.chat.setPrivate(deals, true);
  await hilo.idle();
  const first = await promptForBob();
  expect(first).not.toContain("KEYmerger");
  expect(first).toContain("KEYkept");
  await expect.poll(promptForBob).toContain("Summary: KEYkept\n");

  await chatter(hilo, hilo.general, 14);
  await hilo.restart();
  expect(await promptForBob()).toContain("Summary: KEYkept\n");
  const stored = hilo.services.store.all(db.selectFrom("summaries").select("text"));
  expect(JSON.stringify(stored)).not.toContain("KEYmerger");
});

test("after two rollovers and a restart, a newcomer finds the corrected date first, with its reason and source", async () => {
  const { hilo, summaryCalls } = await start();
  const usual = hilo.model.script;
  async function decide(words: string, text: string) {
    hilo.model.script = ({ calls, prompt }) => {
      const memory = { kind: "general", subject: "Atlas launch date", text, sources: [refOf(prompt, words)] };
      return calls.length === 0 ? call("memory_write", memory) : send("Noted.");
    };
    const said = hilo.chat.say(hilo.bob, hilo.general, `@hilo ${words}`);
    await hilo.idle();
    hilo.model.script = usual;
    return said;
  }
  await decide("Atlas will launch on March 3", "Atlas launches on March 3.");
  const correction = await decide(
    "make that the 17th, the audit is late",
    "Atlas launches on March 17, because the audit is late.",
  );
  await chatter(hilo, hilo.general, 26);
  expect(summaryCalls().length).toBeGreaterThanOrEqual(2);
  await hilo.restart();

  const newcomer = hilo.chat.addPerson("nia");
  hilo.model.script = ({ calls, results: [hits = "", memory = ""] }) => {
    if (calls.length === 0) return call("search", { query: "When does Atlas launch, and why?" });
    if (calls.length === 1) return call("read", { ref: /\[(\w{8})\]/.exec(hits)?.[1] });
    return send(/March \d+, because[^.]+/.exec(memory)?.[0] ?? "Unknown", {
      sources: memory.match(/\be\w{7}\b/),
    });
  };
  const [reply] = await hilo.ask(newcomer, hilo.chat.dm(newcomer), "When does Atlas launch, and why?");
  expect(reply).toContain("March 17, because the audit is late");
  expect(reply).toContain(linkTo(hilo, correction));
});

test("an open Task and a pending release outlast a rollover", async () => {
  const { hilo, summaryCalls } = await start((request) => (isWorker(request) ? "hang" : summariser(request)));
  const usual = hilo.model.script;
  const dm = hilo.chat.dm(hilo.alice);
  const steps = [
    call("task_start", { goal: "Count the laptops" }),
    send("Counting", { to: "#general" }),
    call("request_release"),
  ];
  hilo.model.script = (request) => (isTurn(request) ? steps[request.calls.length]! : usual(request));
  await hilo.ask(hilo.alice, dm, "count them, and tell everyone");
  hilo.model.script = usual;
  await chatter(hilo, dm, 14);
  expect(summaryCalls().filter((request) => !isWorker(request))).toHaveLength(1);

  const { prompt } = await promptFor(hilo, hilo.alice, dm);
  expect(prompt).not.toContain("tell everyone");
  expect(prompt).toMatch(/\[T-1\] running.*Count the laptops.*their Approve button/s);
});

const LONG_ANSWER = `Use Postgres. ${FILLER} KEYending`;

async function startAfterLongAnswer() {
  const { hilo } = await start();
  const usual = hilo.model.script;
  hilo.model.script = () => send(LONG_ANSWER);
  const asked = hilo.chat.say(hilo.alice, hilo.general, `@hilo ${FILLER} Which database?`);
  await hilo.idle();
  hilo.model.script = usual;
  return { hilo, asked };
}

test("elsewhere a long answer is shortened, with the ref that reads it whole, and its question is not", async () => {
  const { hilo } = await startAfterLongAnswer();
  const dm = hilo.chat.dm(hilo.bob);
  const { prompt } = await promptFor(hilo, hilo.bob, dm);
  expect(prompt).toContain("Which database?");
  expect(prompt).not.toContain("KEYending");
  const ref = refOf(prompt, "Use Postgres.");
  expect(prompt).toContain(`(cut: read ${ref} for the rest)`);

  hilo.model.script = ({ calls }) => (calls.length === 0 ? call("read", { ref }) : send("Read."));
  await hilo.ask(hilo.bob, dm, "and why?");
  expect(JSON.stringify(hilo.model.requests.at(-1)?.body)).toContain(LONG_ANSWER);
});

test("a long answer stands whole in its thread, and for a while in its channel", async () => {
  const { hilo, asked } = await startAfterLongAnswer();
  expect((await promptFor(hilo, hilo.bob, hilo.general)).prompt).toContain(LONG_ANSWER);
  hilo.clock.advance(20 * 60_000);
  expect((await promptFor(hilo, hilo.bob, hilo.general)).prompt).not.toContain("KEYending");

  hilo.chat.say(hilo.bob, hilo.general, "@hilo hello", { thread: asked.id });
  await hilo.idle();
  expect(hilo.model.requests.findLast(isTurn)?.prompt).toContain(LONG_ANSWER);
});

test("what was cut from an answer comes back for a request that matches it, and reaches the summary", async () => {
  const { hilo } = await startAfterLongAnswer();
  await hilo.ask(hilo.bob, hilo.chat.dm(hilo.bob), "what about keyending?");
  expect(hilo.model.requests.findLast(isTurn)?.prompt).toContain("KEYending");
  await chatter(hilo, hilo.general, 5);
  expect((await promptFor(hilo, hilo.bob, hilo.general)).prompt).toContain("Summary: KEYending");
});

test("once they are summarised, a question that is shown in its channel still has the start of its answer", async () => {
  const { hilo } = await startAfterLongAnswer();
  await chatter(hilo, hilo.chat.addChannel("other"), 5);
  hilo.clock.advance(20 * 60_000);
  const [main, lately] = (await promptFor(hilo, hilo.bob, hilo.general)).prompt.split("# Lately");
  expect(main).not.toContain("Use Postgres.");
  expect(lately).toMatch(/Which database\?\n.*\n> Use Postgres\..*\n\(cut: read/);
});

test("after an hour's silence, a DM keeps its last answer whole and gives the start of earlier ones", async () => {
  const { hilo } = await start();
  const dm = hilo.chat.dm(hilo.alice);
  const usual = hilo.model.script;
  for (const ending of ["KEYfirst", "KEYsecond"]) {
    hilo.model.script = () => send(`${FILLER} ${ending}`);
    await hilo.ask(hilo.alice, dm, `${FILLER} Write a draft, ${ending.toLowerCase()}!`);
  }
  hilo.model.script = usual;
  hilo.clock.advance(61 * 60_000);
  const { prompt } = await promptFor(hilo, hilo.alice, dm);
  expect(prompt.match(/KEY\w+|key\w+!|\(cut: read/g)).toEqual([
    "keyfirst!",
    "(cut: read",
    "keysecond!",
    "KEYsecond",
  ]);
});

test("entries of this conversation carry a date unless they are of today", async () => {
  const { hilo } = await start();
  hilo.chat.say(hilo.bob, hilo.general, "Old news");
  await hilo.idle();
  hilo.clock.advance(24 * 60 * 60_000);
  hilo.chat.say(hilo.bob, hilo.general, "Fresh news");
  const { prompt } = await promptFor(hilo, hilo.alice, hilo.general);
  expect(prompt).toMatch(/· \d{4}-\d\d-\d\d \d\d:\d\dZ\n> Old news/);
  expect(prompt).toMatch(/· \d\d:\d\dZ\n> Fresh news/);
});
