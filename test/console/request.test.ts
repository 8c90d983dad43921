import { expect, test } from "vitest";
import { db } from "../../src/store/query.ts";
import { call, send } from "../fakes/model.ts";
import { inputsOf, isTurn, isWorker, startHilo, storedTask, viewerFor } from "../harness.ts";
import { signIn, wordsOn } from "./visitor.ts";

test("a request's page follows it through its Task to the answer, and leaves out other requests", async () => {
  const hilo = await startHilo("slack", {
    script(request) {
      if (isWorker(request)) return call("task_finish", { summary: "Seven." });
      if (inputsOf(request).includes("Result of T-1")) return send("There are seven.");
      if (!inputsOf(request).includes("count")) return send("Good day.");
      return request.calls.length === 0 ? call("task_start", { goal: "Count the boats" }) : send("Counting.");
    },
  });
  hilo.chat.say(hilo.bob, hilo.general, "The harbour is full");
  await hilo.ask(hilo.alice, hilo.general, "@hilo count");
  await expect.poll(() => hilo.postsIn(hilo.general).join()).toContain("There are seven.");
  await hilo.idle();
  const spent = hilo.services.spend.tokensToday.toLocaleString("en");
  const bob = await signIn(await hilo.chat.command(hilo.bob, hilo.general, "console"));
  const path = /\/requests\/\w+/.exec(await bob.text("/conversation"))![0];
  await hilo.ask(hilo.bob, hilo.general, "@hilo hello");

  const words = wordsOn(await bob.text(path));
  expect(words).toMatch(
    /posted.*There are seven\..*T-1 Count the boats.*T-1 was started.*used task_start.*was shown.*The harbour is full/,
  );
  expect(words).toContain(`${spent} tokens`);
  expect(words).not.toContain("Good day");
  expect(storedTask(hilo, "T-1")?.state).toBe("done");
});

test("of a public request that read something private, only that channel's readers see what became of it", async () => {
  const moves = [
    call("search", { query: "bid", scope: "requester" }),
    call("task_start", { goal: "Weigh the kumquat" }),
    send("The bid is a kumquat"),
    call("request_release"),
  ];
  const hilo = await startHilo("slack", {
    script: (request) =>
      isWorker(request) ? call("task_ask", { question: "Which?" }) : moves[request.calls.length]!,
  });
  const board = hilo.chat.addChannel("boardroom", { private: true, members: [hilo.alice] });
  hilo.chat.say(hilo.alice, board, "Our bid is a kumquat");
  await hilo.chat.settled();
  await hilo.ask(hilo.alice, hilo.general, "@hilo what do we offer?");
  const as = async (person: string) => signIn(await hilo.chat.command(person, hilo.general, "console"));
  const alice = await as(hilo.alice);
  const path = /\/requests\/\w+/.exec(await alice.text("/audit"))![0];
  expect(wordsOn(await alice.text(path))).toMatch(
    /Weigh the kumquat.*send not accepted Refused\..*The bid is a kumquat.*Refused: post in #general.*Release.*#boardroom/,
  );

  for (const other of [hilo.bob, hilo.chat.owner]) {
    const words = wordsOn(await (await as(other)).text(path));
    expect(words).toMatch(/what do we offer.*no record that you may read/);
    expect(words).not.toMatch(/kumquat|boardroom|T-1|tokens|bid/);
  }
});

/** A fact, a skill and a memory are stored. Then a question is searched for and answered. */
async function startWithQuestion() {
  const storing = [
    call("facts_update", { add: ["We sail in May"] }),
    call("skill_write", { name: "mooring", description: "How to moor", instructions: "Use a bowline" }),
    call("memory_write", { kind: "general", subject: "Ferry", text: "The ferry is teal", sources: [] }),
  ];
  const asking = [call("search", { query: "ferry quince" }), call("search", { query: "pier medlar" })];
  const hilo = await startHilo("slack", {
    script(request) {
      if (!isTurn(request)) return { text: "yes" };
      const moves = inputsOf(request).includes("take note") ? storing : asking;
      return moves[request.calls.length] ?? send("Aye, persimmon.");
    },
  });
  const harbour = hilo.chat.addChannel("harbour", { members: [hilo.alice, hilo.bob] });
  const source = hilo.chat.say(hilo.bob, harbour, "The ferry leaves from pier 9");
  await hilo.ask(hilo.alice, hilo.general, "@hilo take note");
  const request = hilo.chat.say(hilo.alice, hilo.general, "@hilo where is the ferry?");
  await expect.poll(() => hilo.postsIn(hilo.general).join().match(/Aye/g)).toHaveLength(2);
  await hilo.idle();
  const bob = await signIn(await hilo.chat.command(hilo.bob, hilo.general, "console"));
  const [path = "", earlier = ""] = (await bob.text("/conversation")).match(/\/requests\/\w+/g) ?? [];
  const stored = () => JSON.stringify(hilo.services.store.all(db.selectFrom("audit").select("trace")));
  return { hilo, bob, path, earlier, source, request, stored };
}

test("it has each call with its arguments and outcome, and the hits, facts and skills of the view", async () => {
  const { hilo, bob, path, earlier, stored } = await startWithQuestion();
  const words = wordsOn(await bob.text(path));
  expect(words).toMatch(
    /Calls.*search.*ferry quince.*It returned.*#harbour, bob.*pier medlar.*send Accepted/,
  );
  expect(words).toMatch(/was shown.*Search hits.*pier 9.*Facts \(1\).*We sail in May.*skills \(1\).*mooring/);
  expect(wordsOn(await bob.text(earlier))).toMatch(/facts_update.*We sail in May.*Remembered as \[Ferry\]/);
  // What was posted or stored has no copy that its erasure would miss.
  expect(stored()).not.toMatch(/persimmon|sail|bowline|teal|pier 9/);

  const [fact] = await hilo.services.knowledge.facts.list(viewerFor(hilo, hilo.bob));
  const owner = await signIn(await hilo.chat.command(hilo.chat.owner, hilo.general, "console"));
  await owner.post(`/facts/${fact?.ref}/forget`);
  expect(await bob.text(path)).not.toContain("We sail");
});

test.each(["source", "request"] as const)("a turn's calls are erased with its %s", async (which) => {
  const scene = await startWithQuestion();
  expect(scene.stored()).toContain("medlar");
  scene.hilo.chat.remove(scene[which]);
  await expect.poll(scene.stored).not.toMatch(/quince|medlar/);
});
