import { describe, expect, onTestFinished, test } from "vitest";
import { call, send, startFakeModel } from "../fakes/model.ts";
import { isWorker, refOf, startHilo, storedTask } from "../harness.ts";
import { executablePath, go, press, shows, useBrowser } from "./chromium.ts";
import { signIn, startTrial, wordsOn } from "./visitor.ts";

const CHART = {
  data: { values: [{ x: "a", y: 1 }] },
  mark: "bar",
  encoding: { x: { field: "x" }, y: { field: "y", type: "quantitative" } },
};

async function startTour() {
  const visitor = await signIn((await startTrial()).link);
  await visitor.post("/tour/start");
  const playTo = async (title: string) => {
    const pages = [];
    for (let scenes = 0; scenes < 9 && !pages.at(-1)?.includes(title); scenes++) {
      await visitor.post("/tour/next");
      pages.push(await visitor.text("/chat/sales"));
    }
    expect(pages.at(-1)).toContain(title);
    return pages.join();
  };
  return { visitor, playTo };
}

describe("the tour", () => {
  test("a scene's cards say what its narration says", async () => {
    const { visitor, playTo } = await startTour();
    const cards = async () => wordsOn(await visitor.text("/chat/sales")).match(/T-\d · [a-z]+/g);
    await playTo("Two Tasks, side by side");
    expect(await cards()).toEqual([expect.stringContaining("running"), expect.stringContaining("running")]);
    await playTo("Results, with their sources");
    expect(await cards()).toEqual(["T-1 · done", "T-2 · done"]);
  });

  test("after a Stop, it tells of no change and no proposal, and goes on to the gate", async () => {
    const { visitor, playTo } = await startTour();
    await playTo("Two Tasks, side by side");
    await visitor.post("/tasks/T-1/cancel");
    const rest = await playTo("Released, to the letter");
    expect(rest).toContain("You changed the story");
    expect(rest).toContain("12% off");
    expect(rest).not.toMatch(/350|set aside/);
  });

  test("after a Deny, it tells of no release", async () => {
    const { visitor, playTo } = await startTour();
    await playTo("A person decides");
    await visitor.post(/\/releases\/\w+\/deny/.exec(await visitor.text("/releases"))![0]);
    expect(await playTo("Not released")).not.toMatch(/Ada approves|12% off/);
  });
});

describe("names in the place of ids", () => {
  test("a Task shows its plan, its chart, and its sources and files by name, and is in the audit trail", async () => {
    const hilo = await startHilo("slack", {
      script(request) {
        const { calls, prompt } = request;
        if (!isWorker(request)) {
          if (prompt.includes("Result of T-1")) return send("Here it is.");
          const start = call("task_start", {
            goal: "Chart the **sales**",
            sources: [refOf(prompt, "chart it")],
          });
          return calls.length === 0 ? start : send("On it.");
        }
        const findings = [{ text: "Up", sources: [refOf(prompt, "chart it")] }];
        return (
          [
            call("task_progress", { text: "Begun", plan: [{ step: "Draw it", done: true }] }),
            call("shell", { command: "echo 1 > scratch.txt" }),
            call("make_file", { name: "sales.png", content: JSON.stringify(CHART) }),
          ][calls.length] ??
          call("task_finish", {
            summary: "Drawn.",
            findings,
            files: request.all.match(/(?<=\) as )f\w{7}\b/g)?.slice(-1),
          })
        );
      },
    });
    await hilo.ask(hilo.alice, hilo.general, "@hilo chart it");
    await expect.poll(() => storedTask(hilo, "T-1")?.state, { timeout: 30_000 }).toBe("done");
    const alice = await signIn(await hilo.chat.command(hilo.alice, hilo.general, "console"));
    const page = await alice.text("/tasks/T-1");
    const top = wordsOn(page).split("The Worker&#39;s steps")[0];
    expect(top).toMatch(
      /sources: #general, alice, .*Files ?sales\.png.*Plan ?☑ Draw it.*Working files \(1\) ?scratch\.txt/,
    );
    expect(top).not.toMatch(/\*\*|https:/);
    const picture = await alice.get(/src="(\/pictures\/\w+)"/.exec(page)![1]!);
    expect([picture.headers.get("content-type"), (await picture.text()).slice(1, 4)]).toEqual([
      "image/png",
      "PNG",
    ]);

    expect(wordsOn(await alice.text("/spend"))).toMatch(
      /In these 30 days: [\d,]+ tokens.*T-1 Chart the sales.*All else/,
    );
    expect(wordsOn(await alice.text("/audit"))).toMatch(
      /T-1 has ended: done.*used task_start.*What happened to this request.*T-1 was started/,
    );
    const found = wordsOn(await alice.text("/audit?words=alice+started"));
    expect([found.includes("T-1 was started"), found.includes("has ended")]).toEqual([true, false]);
  });

  test("memory is found without accents, by another form of a word, and in quotes", async () => {
    const memory = { kind: "person", subject: "Zoë", text: "She signs each renewal.", sources: [] };
    const hilo = await startHilo("slack", {
      script: ({ calls }) => (calls.length === 0 ? call("memory_write", memory) : send("Noted.")),
    });
    await hilo.ask(hilo.alice, hilo.general, "@hilo note");
    const alice = await signIn(await hilo.chat.command(hilo.alice, hilo.general, "console"));
    for (const words of ["zoe", "renewals", '"signs each"', "renew"])
      expect(await alice.text(`/memory?words=${encodeURIComponent(words)}`), words).toContain("She signs");
    expect(await alice.text("/memory?words=zoe+budget")).toContain("No memory has all of those words");
  });
});

describe("errors", () => {
  test("an owner sees in the audit trail why the model failed a turn", async () => {
    const hilo = await startHilo("slack", { script: () => ({ status: 400 }) });
    await hilo.ask(hilo.alice, hilo.general, "@hilo hello");
    const trailOf = async (person: string) =>
      (await signIn(await hilo.chat.command(person, hilo.general, "console"))).text("/audit");
    expect(await trailOf(hilo.chat.owner)).toMatch(/<p class="bad">[^<]*400/);
    expect(await trailOf(hilo.alice)).not.toContain('<p class="bad">');
  });

  test("a key loses an invisible character, and a form that is too large is told the limit", async () => {
    const model = await startFakeModel(() => call("confirm", { word: "ready" }));
    onTestFinished(() => model.close());
    const visitor = await signIn((await startTrial()).link);
    const choice = { provider: "compatible", name: "small", url: model.env.HILO_MODEL_URL ?? "" };
    expect(await (await visitor.post("/model", { ...choice, key: "sk-1…" })).text()).toContain(
      "That key has",
    );
    expect((await visitor.post("/model", { ...choice, key: "sk-1\u200b" })).status).toBe(303);
    expect(await (await visitor.post("/facts", { text: "x".repeat(110_000) })).text()).toContain("100 kB");
  });
});

describe.skipIf(!executablePath)("finding one's way in Chromium", () => {
  const open = useBrowser();

  test("a schedule, its confirmation and the budget's day are in the browser's zone", async () => {
    const schedule = call("schedule", { goal: "Water", when: "0 9 1 1 *", zone: "UTC" });
    const hilo = await startHilo("slack", {
      script: ({ calls }) => (calls.length === 0 ? schedule : send("Set.")),
    });
    await hilo.ask(hilo.alice, hilo.general, "@hilo yearly");
    const link = await hilo.chat.command(hilo.alice, hilo.general, "console");
    const page = await open(link, { timezoneId: "Asia/Tokyo", locale: "en-GB" });
    await go(page, "Schedules");
    expect(await page.locator("#schedules").innerText()).toMatch(
      /next run: \w+, 1 Jan \d+, 18:00.*UTC \(18:00 your time\)/s,
    );
    await press(page, "Pause");
    await shows(page, "paused by alice; you can resume it");
    await press(page, "Resume");
    await expect.poll(() => page.locator("#outcome").innerText()).toMatch(/runs next on .*18:00 GMT\+9/);
    await go(page, "Spend");
    await shows(page, "it starts at 09:00 your time");
  });

  test("on a phone, Spend's money and tokens fit their cells", async () => {
    const hilo = await startHilo("slack", {
      env: { HILO_MODEL: "compatible:main" },
      options: { prices: { "compatible:main": { input: 3, output: 15 } } },
      script: () => ({ ...send("Aye."), tokens: { input: 1_234_567 } }),
    });
    await hilo.ask(hilo.alice, hilo.general, "@hilo hello");
    const link = await hilo.chat.command(hilo.alice, hilo.general, "console");
    const page = await open(link, { viewport: { width: 375, height: 667 } });
    await go(page, "Spend");
    await shows(page, "$3.70");
    const overflowing =
      "[...document.querySelectorAll('html, td')].filter((e) => e.scrollWidth > e.clientWidth)";
    expect(await page.evaluate(`${overflowing}.length`)).toBe(0);
  });

  test("a reply to an old thread lands in sight, and a message that Hilo will not answer gets a hint", async () => {
    const page = await open((await startTrial()).link, { viewport: { width: 800, height: 500 } });
    const write = async (text: string) => {
      await page.getByLabel("Message", { exact: true }).fill(text);
      await page.keyboard.press("Enter");
      await page.locator("#messages").getByText(text).waitFor();
      await page.locator(".composer:not([aria-busy])").waitFor();
    };
    await go(page, "Local chat");
    for (const text of ["One", "Two", "Three", "Four", "Five"]) await write(`Topic ${text}`);
    await shows(page, "Hilo only stored that");
    await page.getByRole("link", { name: "Reply in this thread" }).first().press("Enter");
    await write("A late reply");
    const [reply, composer] = await Promise.all(
      [page.getByText("A late reply"), page.locator(".composer")].map((each) => each.boundingBox()),
    );
    expect(reply!.y).toBeGreaterThan(0);
    expect(reply!.y).toBeLessThan(composer!.y);
    expect(await page.locator(".composer").innerText()).toMatch(/#sales\s+as Ada Example/);
  });
});
