import { readFile } from "node:fs/promises";
import { describe, expect, test } from "vitest";
import { call, send } from "../fakes/model.ts";
import { forAlice, startHilo } from "../harness.ts";
import { executablePath, go, press, shows, useBrowser } from "./chromium.ts";
import { startTrial } from "./visitor.ts";

const HOSTILE = `<script>document.title = "ran"</script> <img src=x onerror="document.title = 'ran'">

[click](javascript:document.title='ran') ![pixel](/pixel.png) <form action="/sign-out"><button>Approve</button></form>

# Releases

[quote](https://a.example/"onmouseover="x) | **bold**`;

describe.skipIf(!executablePath)("the console in Chromium", () => {
  const open = useBrowser();

  test("the tour plays through the real gate, and leaves the local workspace untouched", async () => {
    const page = await open((await startTrial()).link);
    const playTo = async (from: number, to: number) => {
      for (let scene = from; scene < to; scene++) {
        await press(page, "Next");
        await shows(page, `Tour, ${scene + 1} of 9`);
      }
    };
    await press(page, "Start the tour");
    await shows(page, "The model is scripted");
    await playTo(1, 2);
    await shows(page, "Our floor is 22%");
    await playTo(2, 7);
    await press(page, "Ben");
    await page.locator(".account").getByText("Ben Sample").waitFor();
    await shows(page, "taking it up by DM with whoever asked");
    expect(await page.locator("main").innerText()).not.toMatch(/12%|pricing|72,000/);

    await playTo(7, 9);
    await shows(page, "12% off");
    await shows(page, "proposal.md");
    await page.goto(new URL("/tasks/T-1", page.url()).href);
    await shows(page, "a result from before the latest change was set aside");
    await go(page, "Audit trail");
    await shows(page, "Refused: post in #sales");

    await press(page, "Leave the tour");
    await shows(page, "Take the tour");
    await go(page, "Tasks");
    await shows(page, "Ended");
    expect(await page.locator("main").innerText()).not.toContain("T-1");
  });

  test("a release appears without a reload, and approving it posts the exact text", async () => {
    const hilo = await startHilo("slack", {
      script: ({ calls }) =>
        calls.length === 0 ? send("We *move*", { to: "#general" }) : call("request_release"),
    });
    const page = await open(await hilo.chat.command(hilo.alice, hilo.general, "console"));
    await go(page, "Releases");
    await shows(page, "Nothing awaits");
    await hilo.ask(hilo.alice, hilo.chat.dm(hilo.alice), "Tell #general");
    await shows(page, "We *move*");
    expect(hilo.postsIn(hilo.general)).toEqual([]);

    await press(page, "Approve");
    await shows(page, "It was approved");
    await page.locator("main:focus").waitFor();
    await expect.poll(() => hilo.postsIn(hilo.general)).toEqual([forAlice("We *move*")]);
  });

  test("a fact is edited and keeps its revisions, and a rejected edit keeps what was typed", async () => {
    const page = await open((await startTrial()).link);
    await go(page, "Facts");
    await page.getByLabel("A new fact").fill("We ship in May");
    await press(page, "Add");
    await page.getByRole("link", { name: "We ship in May" }).click();

    const tooLong = "x".repeat(5000);
    await page.getByLabel("The fact").fill(tooLong);
    await press(page, "Save");
    await shows(page, "Nothing was changed");
    expect(await page.getByLabel("The fact").inputValue()).toBe(tooLong);

    await page.getByLabel("The fact").fill("We ship in June");
    await press(page, "Save");
    await expect
      .poll(() => page.locator("#revisions").innerText())
      .toMatch(/June\s+Current.*May\s+Superseded/s);
  });

  test("the local chat takes a file, a reply in its thread and a command", async () => {
    const page = await open((await startTrial()).link);
    const write = async (text: string) => {
      await page.getByLabel("Message", { exact: true }).fill(text);
      await press(page, "Send");
    };
    await go(page, "Local chat");
    const notes = { name: "notes.html", mimeType: "text/html", buffer: Buffer.from("<b>hi</b>") };
    await page.getByLabel("Attach a file").setInputFiles(notes);
    await write("See this");
    const downloading = page.waitForEvent("download");
    await page.getByRole("link", { name: notes.name }).click();
    expect(await readFile(await (await downloading).path())).toEqual(notes.buffer);

    await page.getByRole("link", { name: "Reply in this thread" }).click();
    await shows(page, "Replying to");
    const chart = { name: "chart.png", mimeType: "image/png", buffer: await page.screenshot() };
    await page.getByLabel("Attach a file").setInputFiles(chart);
    await write("And this");
    const picture = page.getByRole("img", { name: chart.name });
    await expect
      .poll(() => picture.evaluate((image: HTMLImageElement) => image.naturalWidth))
      .toBeGreaterThan(0);
    await write("/hilo audience");
    await shows(page, "only you see this");
    expect(await page.locator(".thread").count()).toBe(1);
    await press(page, "Ben");
    await page.locator(".account").getByText("Ben Sample").waitFor();
    expect(await page.locator("#messages").innerText()).not.toContain("only you see this");
  });

  test("a tab never posts as someone whom it does not show, and keeps its draft", async () => {
    const adas = await open((await startTrial()).link);
    await go(adas, "Local chat");
    await adas.getByLabel("Message", { exact: true }).fill("Ada wrote this");
    const other = await adas.context().newPage();
    await other.goto(adas.url());
    await press(other, "Ben");
    await shows(adas, "Another tab has switched to Ben Sample");
    await adas.keyboard.press("Escape");
    await press(adas, "Send");
    await shows(adas, "Another tab has switched to Ben Sample");

    await press(other, "Ada");
    await adas.getByText("Another tab").waitFor({ state: "detached" });
    await press(adas, "Send");
    await expect
      .poll(() => adas.locator(".message").allInnerTexts())
      .toEqual([expect.stringMatching(/Ada \w+.*Ada wrote this/s)]);
  });

  test("a hostile message is harmless text", async () => {
    const page = await open((await startTrial()).link);
    const requested: string[] = [];
    page.on("request", (request) => requested.push(request.url()));
    await go(page, "Local chat");
    await page.getByLabel("Message", { exact: true }).fill(HOSTILE);
    await page.keyboard.press("Enter");

    const prose = page.locator("#messages .prose");
    expect(await prose.innerText()).toContain('<script>document.title = "ran"</script>');
    expect(
      await prose.locator("script, img, form, button, h1, [onmouseover], a:not([href^=https])").count(),
    ).toBe(0);
    expect(await prose.locator("strong").last().innerText()).toBe("bold");
    expect(await page.title()).toContain("Hilo");
    expect(requested.join()).not.toContain("pixel");
  });
});
