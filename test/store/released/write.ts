/** Has a checkout of a release write this fixture: `node test/store/released/write.ts CHECKOUT`. */
import assert from "node:assert";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Said } from "../../fakes/chat.ts";
import {
  call,
  type Script,
  type ScriptReply,
  type ScriptRequest,
  send,
  startFakeModel,
} from "../../fakes/model.ts";
import { startFakeSlack } from "../../fakes/slack/index.ts";
import { inputsOf, isTurn, isWorker, refOf } from "../../harness.ts";
import { freePort } from "../../process.ts";
import { dump, restore } from "./dump.ts";
import { CREDENTIAL, type Notes, optionsFor } from "./fixture.ts";

type Step = ScriptReply | Script;

const main = resolve(process.argv[2] ?? "", "src/main.ts");
const folder = mkdtempSync(join(tmpdir(), "hilo-fixture-"));
const data = join(folder, "data");

const slack = await startFakeSlack();
const [alice, bob] = [slack.addPerson("alice"), slack.addPerson("bob")];
const general = slack.addChannel("general");
const board = slack.addChannel("board", { private: true, members: [alice] });

/** The steps of each turn and each Worker, by words of its request or goal. Past its last step a run hangs. */
const turns = new Map<string, Step[]>();
const workers = new Map<string, Step[]>();
const hanging = new Set<string>();
const model = await startFakeModel((request) => {
  if (!isTurn(request) && !isWorker(request))
    return { text: request.prompt.includes("Lisbon") ? "In short: the office moves to Lisbon." : "ACCEPT" };
  const [runs, shown] = isTurn(request) ? [turns, inputsOf(request)] : [workers, request.prompt];
  const [words, steps] = [...runs].findLast(([each]) => shown.includes(each)) ?? assert.fail(shown);
  const step = steps[request.calls.length];
  if (!step) hanging.add(words);
  return typeof step === "function" ? step(request) : (step ?? "hang");
});

async function until(condition: () => unknown) {
  const deadlineMs = Date.now() + 60_000;
  while (!(await condition())) {
    assert(Date.now() < deadlineMs, `${String(condition)}\n${model.requests.at(-1)?.last}`);
    await delay(20);
  }
}

function postWith(words: string) {
  return slack.posts.find(({ text }) => text.includes(words));
}

function say(person: string, conversation: string, text: string, ...steps: Step[]) {
  turns.set(text, steps);
  return slack.say(person, conversation, `@hilo ${text}`);
}

/** Gives the message, and the id in the last step's result. */
async function ask(person: string, conversation: string, text: string, ...steps: Step[]) {
  let id = "";
  const said = say(person, conversation, text, ...steps, ({ last }) => {
    id = /\bk[2-9a-z]{7}\b/.exec(last)?.[0] ?? "";
    return send("Done.");
  });
  await until(() => slack.posts.some((post) => post.thread === said.thread && post.text === "Done."));
  return { ...said, item: id };
}

function startTask(goal: string, steps: Step[], source?: string) {
  workers.set(goal, steps);
  return ask(alice, general, `please: ${goal.toLowerCase()}`, ({ prompt }) =>
    call("task_start", { goal, sources: source ? [refOf(prompt, source)] : [] }),
  );
}

function remember(subject: string, text: string, source: string) {
  return ({ prompt }: ScriptRequest) =>
    call("memory_write", { kind: "general", subject, text, sources: [refOf(prompt, source)] });
}

function skill(name: string, instructions: string) {
  const resources = { "outline.md": `Outline of ${name}` };
  return call("skill_write", { name, description: `How to write ${name}`, instructions, resources });
}

async function releaseOf(words: string): Promise<Said & { code: string }> {
  const prompt = () => slack.posts.find(({ text }) => text.includes(words) && text.includes("/hilo approve"));
  await until(prompt);
  const { id, conversation, thread, text } = prompt()!;
  return { id, conversation, thread, code: /\/hilo approve (\w+)/.exec(text)![1]! };
}

const port = await freePort();
const url = `http://127.0.0.1:${port}`;
const env = { ...slack.env, ...model.env, HILO_DATA_DIR: data, HILO_PORT: String(port) };
// The connector is not called before its release is approved, so any address of ours will do.
writeFileSync(join(folder, "hilo.yaml"), JSON.stringify(optionsFor(url)));
const secretSet = [main, "secret", "set", "crm", "--connector", "crm"];
execFileSync(process.execPath, secretSet, { cwd: folder, env, input: CREDENTIAL });
const hilo = spawn(process.execPath, [main, "start"], { cwd: folder, env, stdio: "ignore" });
process.on("exit", () => {
  hilo.kill("SIGKILL");
  rmSync(folder, { recursive: true, force: true });
});
await until(() =>
  fetch(`${url}/healthz`).then(
    ({ ok }) => ok,
    () => false,
  ),
);

await ask(bob, general, "the office moves to Lisbon");
for (let count = 1; count <= 11; count++) await ask(bob, general, `${count} ${"And so on. ".repeat(175)}`);
await until(() => model.requests.some((request) => !isTurn(request)));

const launch = "Atlas launch";
await ask(bob, general, "Atlas ships on March 3", remember(launch, "Atlas launches on March 3", "ships on"));
const memory = await ask(
  bob,
  general,
  "make it the 17th",
  remember(launch, "Atlas launches on March 17", "17th"),
);
const privateMemory = await ask(
  alice,
  board,
  "we are buying Initech",
  remember("Merger", "We buy Initech", "buying"),
);
const fact = await ask(bob, general, "note the day", call("facts_update", { add: ["We ship on Fridays"] }));
await slack.command(slack.owner, general, `facts correct ${fact.item} We ship on Thursdays`);
await ask(alice, board, "note the limit", call("facts_update", { add: ["The Initech bid is 40 million"] }));
await ask(alice, general, "keep a skill", skill("weekly-report", "Begin with the wins"));
await ask(alice, general, "mend the skill", skill("weekly-report", "Begin with the risks"));
await ask(alice, board, "keep our own skill", skill("board-minutes", "Call Initech the target"));
await slack.command(alice, board, "policy never");

const due = new Date(Date.now() + 30 * 60_000);
const daily = {
  goal: "Sum up the day",
  when: `${due.getUTCMinutes()} ${due.getUTCHours()} * * *`,
  zone: "UTC",
};
const schedule = await ask(alice, general, "sum up each day", call("schedule", daily));

await ask(bob, general, "the vendor quoted 1200 dollars");
const change = async () => {
  await slack.command(alice, general, "task T-1 change Give it in euros");
  return call("task_progress", { text: "Converting" });
};
const running = await startTask("Check the quote", [send("Halfway there"), change], "quoted 1200");
const waiting = await startTask("Book a room", [call("task_ask", { question: "Which day?" })]);

const mayFinish = Promise.withResolvers<void>();
turns.set("Result of T-3", []);
const unreported = await startTask("List the fruit", [
  call("shell", { command: "echo apples > fruit.txt" }),
  async ({ last }) => {
    await mayFinish.promise;
    return call("task_finish", { summary: "One fruit was found", files: last.match(/\bf[2-9a-z]{7}\b/) });
  },
]);
mayFinish.resolve();

const note = call("connector_call", {
  connector: "crm",
  tool: "note",
  arguments: { body: { text: "Called back" } },
});
const calling = await startTask("Log the call", [note, call("request_release")]);
const callRelease = await releaseOf("Called back");
say(
  alice,
  slack.dm(alice),
  "announce it",
  send("The party is on Friday", { to: "#general" }),
  call("request_release"),
);
const postRelease = await releaseOf("The party is on Friday");

const link = await slack.command(bob, general, "console");
const signedIn = await fetch(`${url}/sign-in`, {
  method: "POST",
  body: new URLSearchParams({ token: /token=(\w+)/.exec(link)![1]! }),
  headers: { origin: url },
  redirect: "manual",
});

let refusedPosts = 0;
slack.fault = ({ text }) => (text === "It is at noon" && ++refusedPosts ? "rate_limited" : undefined);
const outbox = say(bob, general, "when is lunch?", send("It is at noon"));
const interrupted = say(bob, general, "answer in two parts", send("Part one", { done: false }));
const mailbox = say(bob, general, "what is two and two?");

const cutShort = ["Check the quote", "Result of T-3", "answer in two parts", "what is two and two?"];
await until(() => cutShort.every((words) => hanging.has(words)));
await until(() => refusedPosts > 0 && postWith("Part one") && postWith("Which day?") && postWith("Halfway"));
hilo.kill("SIGKILL");
await once(hilo, "close");

const notes: Notes = {
  writtenAtMs: Date.now(),
  ids: { alice, bob, general, board },
  said: {
    memory,
    privateMemory,
    fact,
    schedule,
    running,
    waiting,
    unreported,
    calling,
    outbox,
    interrupted,
    mailbox,
  },
  releases: { post: postRelease, call: callRelease },
  bobsCookie: signedIn.headers.get("set-cookie")!.split(";")[0]!,
  slack: slack.save(),
};
const sql = dump(join(data, "hilo.sqlite"));
restore(sql, join(folder, "restored.sqlite"));
assert.equal(dump(join(folder, "restored.sqlite")), sql);

const here = import.meta.dirname;
rmSync(join(here, "folder"), { recursive: true, force: true });
cpSync(data, join(here, "folder"), { recursive: true, filter: (path) => !/hilo\.(sqlite|lock)/.test(path) });
writeFileSync(join(here, "hilo.sql"), sql);
writeFileSync(join(here, "notes.json"), JSON.stringify(notes));
await Promise.all([slack.close(), model.close()]);
