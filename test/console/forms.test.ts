import { randomUUID } from "node:crypto";
import type { Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { call, send } from "../fakes/model.ts";
import { isTurn, isWorker, refOf, startHilo, storedTask, viewerFor } from "../harness.ts";
import { executablePath, go, press, shows, useBrowser } from "./chromium.ts";
import { linkIn, signIn, startTrial } from "./visitor.ts";

const TWO_LINES = "Renewals are in May.\nZoë signs them.";

/** A memory with a source, a schedule and a waiting Task. */
async function startWithThings() {
  const hilo = await startHilo("slack", {
    script(request) {
      if (isWorker(request)) return call("task_ask", { question: "Which?" });
      if (!isTurn(request)) return send("fine");
      const sources = [refOf(request.prompt, "take note")];
      const moves = [
        call("memory_write", { kind: "general", subject: "Contracts", text: TWO_LINES, sources }),
        call("schedule", { goal: "Water the plants", when: "0 9 1 1 *", zone: "UTC" }),
        call("task_start", { goal: "Count", sources: [] }),
      ];
      return moves[request.calls.length] ?? send("Done.");
    },
  });
  await hilo.ask(hilo.alice, hilo.general, "@hilo take note");
  await expect.poll(() => storedTask(hilo, "T-1")?.state).toBe("waiting");
  const memory = async () => (await hilo.services.knowledge.memory.list(viewerFor(hilo, hilo.alice)))[0]!;
  const linkFor = (person: string) => hilo.chat.command(person, hilo.general, "console");
  return { hilo, memory, linkFor, path: `/memory/${(await memory()).ref}` };
}

describe("a form that is sent twice, or too late", () => {
  test("two taps on the sign-in button both get the session, and nobody else does", async () => {
    const link = linkIn((await startTrial()).link);
    const keyOnPage = async () => /name="once" value="(.+?)"/.exec(await (await fetch(link)).text())![1]!;
    const [own, other] = [await keyOnPage(), await keyOnPage()];
    const tap = async (once: string) => {
      const body = new URLSearchParams({ token: link.searchParams.get("token")!, once });
      const headers = { origin: link.origin };
      return (await fetch(link, { method: "POST", body, headers, redirect: "manual" })).headers.get(
        "set-cookie",
      );
    };
    const [first, second] = await Promise.all([tap(own), tap(own)]);
    expect(first).toContain("hilo_session");
    expect([second, await tap(own), await tap(other)]).toEqual([first, first, null]);
  });

  test("a message is posted once, also across a restart", async () => {
    const trial = await startTrial();
    const form = { text: "Only once", once: randomUUID() };
    await (await signIn(trial.link)).post("/chat/sales", form);
    await trial.restart();
    const visitor = await signIn(trial.link);
    expect((await visitor.post("/chat/sales", form)).status).toBe(303);
    expect((await visitor.text("/chat/sales")).match(/Only once/g)).toHaveLength(1);
  });

  test("without scripts, a form is carried out once, also across a restart, and its next page has a new key", async () => {
    const trial = await startTrial();
    const before = await signIn(trial.link);
    const keyOn = async (path: string) => /name="once" value="(.+?)"/.exec(await before.text(path))![1]!;
    const say = async (once: string, text = "Aye") => before.post("/chat/sales", { text, once });
    const once = await keyOn("/chat/sales");
    await Promise.all([say(once), say(once), say(once, "Aye, and more")]);
    await say(await keyOn("/chat/sales"));
    expect((await before.text("/chat/sales")).match(/Aye/g)).toHaveLength(3);

    const fact = { text: "We ship in May", once: await keyOn("/facts") };
    await before.post("/facts", fact);
    await say(once, "/hilo facts add We ship by sea");
    for (const [, path] of (await before.text("/facts")).matchAll(/class="title" href="(.+?)"/g))
      await before.post(`${path}/forget`);
    await trial.restart();
    const after = await signIn(trial.link);
    await after.post("/chat/sales", { text: "/hilo facts add We ship by sea", once });
    await after.post("/facts", fact);
    expect(await after.text("/facts")).toMatch(/No facts that you may read.*has not been done again/s);
  });

  test("without scripts, a refused form comes back as it was typed, and can be sent again", async () => {
    const { hilo, linkFor, memory, path } = await startWithThings();
    const alice = await signIn(await linkFor(hilo.alice));
    await alice.post(path, { text: "In June", seen: "1" });
    const page = await (await alice.post(path, { text: "In <July>", seen: "1" })).text();
    expect(page).toMatch(/changed meanwhile.*>In &lt;July&gt;<\/textarea>.*name="seen" value="2"/s);
    expect((await memory()).content.text).toBe("In June");

    const forged = { method: "POST", body: new URLSearchParams({ text: "In August" }) };
    expect(await (await fetch(hilo.app.url + path, forged)).text()).not.toContain("August");
  });

  test("a Task takes a change once, and a memory that has changed is not erased", async () => {
    const { hilo, linkFor, memory, path } = await startWithThings();
    const alice = await signIn(await linkFor(hilo.alice));
    const steer = async () => (await alice.post("/tasks/T-1/change", { text: "Big ones", seen: "1" })).status;
    expect([await steer(), await steer(), storedTask(hilo, "T-1")?.version]).toEqual([303, 422, 2]);

    await alice.post(path, { text: "In June", seen: "1" });
    expect((await alice.post(`${path}/forget`, { seen: "1" })).status).toBe(422);
    expect((await memory()).content.text).toBe("In June");
  });

  test("a fact cannot be edited into the twin of another", async () => {
    const visitor = await signIn((await startTrial()).link);
    for (const text of ["We ship in May", "We ship in June"]) await visitor.post("/facts", { text });
    const path = /href="(\/facts\/\w+)">We ship in June/.exec(await visitor.text("/facts"))![1]!;
    expect(await (await visitor.post(path, { text: "we ship in may" })).text()).toContain("Another fact");
  });

  test("Next plays one scene however often it is sent, and another browser keeps its workspace", async () => {
    const first = await signIn((await startTrial()).link);
    await first.post("/chat/dm-ada", { text: "/hilo console" });
    const second = await signIn(await first.text("/chat/dm-ada"));
    await first.post("/tour/start");
    for (const _ of [1, 2]) await first.post("/tour/next", { seen: "1" });
    expect(await first.text("/")).toContain("Tour, 2 of");
    expect(await second.text("/")).toContain("Take the tour");
  });

  test("a reply stays in its thread when the thread's start is no longer shown", async () => {
    const visitor = await signIn((await startTrial()).link);
    await visitor.post("/chat/sales", { text: "The start" });
    const thread = /\?thread=(\w+)/.exec(await visitor.text("/chat/sales"))![1]!;
    await Promise.all(
      Array.from({ length: 300 }, () => visitor.post("/chat/sales", { text: "More", thread })),
    );
    expect(await visitor.text(`/chat/sales?thread=${thread}`)).toContain("Replying to “The start”");
  });
});

describe.skipIf(!executablePath)("what is typed in Chromium", () => {
  const open = useBrowser();
  const composerOf = (page: Page) => page.getByLabel("Message", { exact: true });
  const messagesOf = (page: Page) => page.locator(".message .prose").allInnerTexts();

  test("a second corrector is told of the first, also after a reload, and an unchanged save is none", async () => {
    const { hilo, linkFor, memory, path } = await startWithThings();
    const page = await open(await linkFor(hilo.alice));
    await page.goto(hilo.app.url + path);
    await press(page, "Save");
    await shows(page, "nothing was changed");
    expect((await memory()).revision).toBe(1);

    await page.getByLabel("What Hilo remembers").fill("In July");
    await (await signIn(await linkFor(hilo.bob))).post(path, { text: "In June" });
    await page.reload();
    await press(page, "Save");
    await shows(page, "changed meanwhile, by bob");
    expect((await memory()).content.text).toBe("In June");
    await press(page, "Save");
    await expect.poll(async () => (await memory()).content.text).toBe("In July");
  });

  test("two quick clicks on Pause leave it paused", async () => {
    const { hilo, linkFor } = await startWithThings();
    const page = await open(await linkFor(hilo.alice));
    await go(page, "Schedules");
    await press(page, "Pause");
    const resume = page.getByRole("button", { name: "Resume" });
    // Read as the button appears, so that a slow machine cannot outwait the rest.
    const look = `[...document.querySelectorAll("button")].filter((each) => each.textContent === "Resume")
      .map((each) => getComputedStyle(each).pointerEvents)[0]`;
    await expect.poll(() => page.evaluate(look), { interval: 10 }).toBe("none");
    await resume.click();
    await shows(page, "S-1 is on");
  });

  test("the composer keeps what is typed during a slow send, and a lost answer posts nothing twice", async () => {
    const page = await open((await startTrial()).link);
    await go(page, "Local chat");
    let deliver = Promise.withResolvers<boolean>();
    await page.route("**/chat/sales", async (route) => {
      if (route.request().method() !== "POST") return route.continue();
      const response = await route.fetch();
      await ((await deliver.promise) ? route.fulfill({ response }) : route.abort());
    });
    await composerOf(page).fill("First");
    await press(page, "Send");
    await page.locator("#messages").getByText("First").waitFor();
    await composerOf(page).fill("First /hilo audience");
    deliver.resolve(true);
    await expect.poll(() => composerOf(page).inputValue()).toBe("/hilo audience");

    await page.locator(".composer:not([aria-busy])").waitFor();
    deliver = Promise.withResolvers();
    deliver.resolve(false);
    await press(page, "Send");
    await shows(page, "Hilo did not answer");
    await page.unrouteAll();
    await press(page, "Send");
    await expect.poll(() => composerOf(page).inputValue()).toBe("");
    await page.reload();
    expect(await messagesOf(page)).toHaveLength(2);
  });

  test("a draft and its file outlast the choice of a thread, and a tour in another tab", async () => {
    const page = await open((await startTrial()).link);
    await go(page, "Local chat");
    await composerOf(page).fill("The start");
    await press(page, "Send");
    await expect.poll(() => composerOf(page).inputValue()).toBe("");
    await composerOf(page).fill("A reply");
    const file = { name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("hi") };
    await page.getByLabel("Attach a file").setInputFiles(file);
    await page.getByRole("link", { name: "Reply in this thread" }).click();

    const other = await page.context().newPage();
    await other.goto(new URL("/", page.url()).href);
    await press(other, "Start the tour");
    await shows(page, "Another tab is playing the tour");
    expect(await messagesOf(page)).toEqual(["The start"]);
    await press(other, "Leave the tour");
    await shows(other, "Take the tour");

    await press(page, "Send");
    await page.getByRole("link", { name: file.name }).waitFor();
    expect([await messagesOf(page), await page.locator(".thread").count()]).toEqual([
      ["The start", "A reply"],
      1,
    ]);
    expect(await page.getByLabel("Attach a file").inputValue()).toBe("");
  });
});
