import axe from "axe-core";
import type { Locator, Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { executablePath, shows, useBrowser } from "./chromium.ts";
import { hasNginx, startNginx } from "./nginx.ts";
import { startTrial } from "./visitor.ts";

const PHONE = {
  viewport: { width: 375, height: 667 },
  isMobile: true,
  hasTouch: true,
  ignoreHTTPSErrors: true,
};
const MAX_TABS = 60;

/** Reaches a control with Tab alone. */
async function tabTo(page: Page, control: Locator) {
  await control.waitFor();
  for (let tabs = 0; tabs < MAX_TABS; tabs++) {
    if (await control.and(page.locator(":focus")).isVisible()) return;
    await page.keyboard.press("Tab");
  }
  throw new Error(`Tab does not reach ${String(control)}.`);
}

async function choose(page: Page, role: "button" | "link", name: string) {
  await tabTo(page, page.getByRole(role, { name }).first());
  await page.keyboard.press("Enter");
}

/** What axe finds in either colour scheme, and whether the page is wider than the screen. */
async function faultsOf(page: Page) {
  await page.waitForLoadState();
  await page.evaluate(axe.source);
  const faults: string[] = [];
  for (const [colorScheme, options] of [
    ["dark", { runOnly: "color-contrast" }],
    ["light", {}],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations, passes } = await page.evaluate<axe.AxeResults>(`axe.run(${JSON.stringify(options)})`);
    expect(passes.length + violations.length).toBeGreaterThan(0);
    faults.push(...violations.map(({ id, nodes }) => `${id} (${colorScheme}): ${nodes[0]?.html}`));
  }
  const width = await page.evaluate<number>("document.documentElement.scrollWidth");
  if (width > PHONE.viewport.width) faults.push(`${width} pixels wide`);
  return faults.map((fault) => `${new URL(page.url()).pathname}: ${fault}`);
}

describe.skipIf(!executablePath || !hasNginx)("behind nginx with HTTPS, on a phone, by keyboard", () => {
  const open = useBrowser();

  test("the tour is played and a release approved, and every page is accessible", {
    timeout: 240_000,
  }, async () => {
    const env = await startNginx();
    const page = await open((await startTrial(env)).link, PHONE);
    expect(page.url()).toBe(`${env.HILO_URL}/`);
    expect(await page.context().cookies()).toMatchObject([
      { name: "hilo_zone", secure: true },
      { secure: true, httpOnly: true },
    ]);
    const faults = await faultsOf(page);

    await choose(page, "button", "Start the tour");
    for (let scene = 1; scene <= 8; scene++) {
      if (scene > 1) await choose(page, "button", "Next");
      await shows(page, `Tour, ${scene} of 9`);
      await page.waitForLoadState();
      const latest = (await page.locator(".message").last().boundingBox())!;
      if (latest.y > PHONE.viewport.height) faults.push(`The message of scene ${scene} is off screen.`);
    }
    faults.push(...(await faultsOf(page)));
    await choose(page, "link", "Releases");
    await shows(page, "May I post");
    faults.push(...(await faultsOf(page)));
    await choose(page, "button", "Approve");
    await shows(page, "It was approved");

    const linksOn = async (path: string, selector: string) => {
      await page.goto(env.HILO_URL + path);
      const links = await page.locator(selector).all();
      return Promise.all(links.map(async (link) => (await link.getAttribute("href"))!));
    };
    const paths = [...(await linksOn("/", "#sections a")), "/tasks/T-1", "/facts/removed", "/nothing"];
    for (const list of ["/facts", "/memory", "/skills"]) paths.push((await linksOn(list, "a.title"))[0]!);
    paths.push((await linksOn("/conversation", "a[href^='/requests']")).at(-1)!);
    for (const path of paths) {
      await page.goto(env.HILO_URL + path);
      faults.push(...(await faultsOf(page)));
    }
    expect(faults).toEqual([]);
    expect((await page.goto(`${env.HILO_URL}/metrics`))?.status()).toBe(403);
  });

  test("a message with a large file gets through, and one that meets a restart is kept", async () => {
    const trial = await startTrial(await startNginx());
    const page = await open(trial.link, PHONE);
    await choose(page, "link", "Local chat");
    await tabTo(page, page.getByLabel("Message", { exact: true }));
    await page.keyboard.type("The figures");
    const file = { name: "figures.bin", mimeType: "text/plain", buffer: Buffer.alloc(2_000_000) };
    await page.getByLabel("Attach a file").setInputFiles(file);
    expect(await faultsOf(page)).toEqual([]);

    await trial.app.stop();
    await page.keyboard.press("Enter");
    await shows(page, "The proxy before Hilo answered 502");
    await trial.restart();
    await page.keyboard.press("Enter");
    await page.getByRole("link", { name: file.name }).waitFor();
    expect(await page.locator(".message .prose").allInnerTexts()).toEqual(["The figures"]);
  });
});
