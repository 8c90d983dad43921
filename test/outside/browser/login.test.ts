import { type BrowserContextOptions, chromium } from "playwright-core";
import { describe, expect, onTestFinished, test } from "vitest";
import { unseal } from "../../../src/ifc/sealed.ts";
import { findChromium } from "../../../src/outside/browser/chromium.ts";
import { MAX_WAITING_PAGES } from "../../../src/outside/handoffs.ts";
import { auditRecords } from "../../../src/store/audit.ts";
import { MINUTE_MS } from "../../../src/support/clock.ts";
import { signIn } from "../../console/visitor.ts";
import { type Route, startSite } from "../../fakes/site.ts";
import { NEEDS_RELEASE, startPuppets } from "../puppet.ts";
import { PASSWORD, refIn, startHotel } from "./hotel.ts";
import { BROWSER } from "./settings.ts";

const executablePath = findChromium(undefined);

/** Alice's Worker has opened the hotel in #general, and has handed its window over. */
async function setUp(browser: object = {}, loginRoute?: Route, otherHosts: string[] = []) {
  const hotel = await startHotel();
  if (loginRoute) hotel.routes["/login"] = loginRoute;
  const puppets = await startPuppets({
    web: { hosts: [hotel.host, ...otherHosts] },
    browser: { ...BROWSER, ...browser },
  });
  const { hilo } = puppets;
  const worker = await puppets.startTask(hilo.alice, hilo.general);
  const loginPage = await worker.call("browser_open", { url: hotel.url });
  const fillPassword = { action: "fill", ref: refIn(loginPage, "Password"), text: "a guess" };
  if (!loginRoute)
    expect(await worker.call("browser_act", { steps: [fillPassword] })).toContain("Only a person");

  await worker.begin("browser_login");
  const findLink = () =>
    /http[^\s<|(]+\/handoff\/[^\s>|)]+/.exec(hilo.postsIn(hilo.chat.dm(hilo.alice)).join())?.[0];
  await expect.poll(findLink).toBeDefined();
  const link = findLink() ?? "";

  const post = (path: string, key: string, body?: object) =>
    fetch(new URL(path, link), { method: "POST", headers: { "x-handoff": key }, body: JSON.stringify(body) });
  const askForCode = () => post("code", new URL(link).hash.slice(1));
  const openLink = async () => (await (await askForCode()).json()) as { key: string; code: string };
  const frame = (key: string) => fetch(new URL("frame", link), { headers: { "x-handoff": key } });
  const confirm = (person: string, code: string) =>
    hilo.chat.command(person, hilo.chat.dm(person), `login ${code}`);
  /** Gives the key of a page that Alice has confirmed. */
  async function takeWindow() {
    const { key, code } = await openLink();
    await confirm(hilo.alice, code);
    return key;
  }
  /** Oldest first. */
  const audited = () =>
    auditRecords(hilo.services.store, { event: "changed", limit: 10 })
      .map(unseal)
      .filter(({ person }) => person === hilo.alice)
      .map(({ detail }) => detail)
      .reverse();

  /** What the hand-off page does, without a second browser. */
  async function logIn() {
    const key = await takeWindow();
    await post("input", key, { kind: "click", x: 0.05, y: 0.05 });
    await post("input", key, { kind: "key", key: "Tab" });
    await post("input", key, { kind: "text", text: PASSWORD });
    await post("input", key, { kind: "key", key: "Enter" });
    await post("end", key, { outcome: "returned" });
    await worker.next();
  }
  return {
    ...puppets,
    hotel,
    loginPage,
    worker,
    link,
    post,
    askForCode,
    openLink,
    frame,
    confirm,
    takeWindow,
    audited,
    logIn,
  };
}

/** Opens the link in a browser of its own, and gives the command that the page shows. */
async function openInChromium(link: string, options: BrowserContextOptions = {}) {
  const browser = await chromium.launch({
    executablePath,
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost"],
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage(options);
  const response = await page.goto(link);
  expect(response?.headers()["content-security-policy"]).toContain("default-src 'none'");
  return { page, command: await page.getByText("/hilo login").innerText() };
}

describe.skipIf(!executablePath)("a login hand-off in Chromium", () => {
  test("a person logs in, the password shows nowhere, and a booking waits for its release", async () => {
    const { hilo, hotel, worker, link, askForCode, audited, tracesOf } = await setUp();
    expect(hilo.postsIn(hilo.general).join()).not.toContain("/handoff");
    await expect.poll(() => hilo.postsIn(hilo.general).join()).toContain("This needs a login first");

    const dm = hilo.chat.dm(hilo.alice);
    expect(hilo.postsIn(dm).join()).toContain("Never type a code that someone else gives you");
    expect(hilo.postsIn(dm).join()).toContain("can reach any site, and pass on the address above");

    const strangers = await openInChromium(link);
    const { page, command } = await openInChromium(link);
    await page.reload();
    await page.getByText(command).waitFor();
    hilo.chat.say(hilo.alice, dm, command.replace("/hilo ", ""));
    await page.getByText("/login").waitFor();
    await strangers.page.getByText("This page no longer works").waitFor();
    expect(await strangers.page.content()).not.toMatch(new RegExp(`${hotel.host}|data:image`));
    expect((await askForCode()).status).toBe(410);

    await page.getByAltText("The site's page").click({ position: { x: 50, y: 50 } });
    await page.keyboard.type("ada");
    await page.keyboard.press("Tab");
    await page.keyboard.type(PASSWORD);
    await page.keyboard.press("Enter");
    await page.getByText("/login").waitFor({ state: "detached" });
    expect(worker.isWaiting()).toBe(true);
    await page.getByRole("button", { name: "Give it back" }).click();
    await page.getByText("Hilo has the window again").waitFor();

    expect((await worker.next()).last).toContain("check that the login worked");
    expect(audited()).toEqual([
      `A login at ${hotel.host} was offered by DM, for T-1.`,
      expect.stringContaining("confirmed from the chat"),
      "A login window was given back.",
    ]);
    const account = await worker.call("browser_snapshot");
    expect(account).toContain("Welcome, Ada");
    expect(await worker.call("browser_screenshot")).toContain("shows a secret");
    expect(await worker.call("send", { to: "here", text: "Ada is a member." })).toContain("the DM with");

    await worker.call("browser_act", {
      steps: [{ action: "fill", ref: refIn(account, "Guest"), text: "Grace" }],
    });
    const steps = [
      { action: "select", ref: refIn(account, "Room"), text: "Double" },
      { action: "click", ref: refIn(account, "Book") },
    ];
    expect(await worker.call("browser_act", { steps, submit: false })).toContain(NEEDS_RELEASE);
    expect(await worker.requestRelease()).toMatch(
      /Type "Grace"[^]*Select "Double"[^]*Click button "Book: 120 euros"/,
    );
    hilo.clock.advance(30 * MINUTE_MS);
    expect(hotel.requests.filter(({ method }) => method === "POST").map(({ path }) => path)).toEqual([
      "/session",
    ]);

    expect(await worker.decide("approve")).toContain("Booking 1 is confirmed");
    expect(hotel.bookings).toEqual(["guest=Grace&room=Double"]);
    expect(tracesOf("c4nary")).toEqual([]);
  });

  test("a page that the requester has not confirmed gets nothing, and cannot end the login", async () => {
    const { hilo, worker, post, openLink, frame, confirm, takeWindow, audited } = await setUp();
    const bobs = await openLink();
    expect(await confirm(hilo.bob, bobs.code)).toBe(await confirm(hilo.alice, "ABCDEFG2"));
    const tryEverything = async () => {
      const responses = await Promise.all([
        frame(bobs.key),
        post("input", bobs.key, { kind: "key", key: "Tab" }),
        post("end", bobs.key, { outcome: "returned" }),
        post("end", bobs.key, { outcome: "declined" }),
      ]);
      return new Set(await Promise.all(responses.map(async (each) => `${each.status}${await each.text()}`)));
    };
    expect(await tryEverything()).toEqual(new Set(["403"]));
    expect(audited()).toHaveLength(1);

    const key = await takeWindow();
    expect(await confirm(hilo.alice, bobs.code)).toContain("No login of yours");
    expect(await tryEverything()).toEqual(new Set(["410"]));
    expect(worker.isWaiting()).toBe(true);

    await post("end", key, { outcome: "declined" });
    expect((await worker.next()).last).toContain("The requester declined");
    expect(audited().slice(2)).toEqual(["A login was declined."]);
  });

  test("only so many pages wait, and one that is still open keeps its place", async () => {
    const { hilo, openLink, frame, confirm } = await setUp();
    const silent = await openLink();
    for (let count = 0; count < MAX_WAITING_PAGES; count++) await openLink();
    expect((await frame(silent.key)).status).toBe(410);

    const alices = await openLink();
    for (let count = 0; count < 2 * MAX_WAITING_PAGES; count++) {
      await openLink();
      expect((await frame(alices.key)).status).toBe(403);
    }
    expect(await confirm(hilo.alice, alices.code.toLowerCase())).toContain("Confirmed");
    expect(await confirm(hilo.alice, alices.code)).toContain("Confirmed");
    expect((await frame(alices.key)).status).toBe(200);
  });

  test("in a session, a made-up URL needs a release, and a download is for that person alone", async () => {
    const { hilo, hotel, worker, logIn, startTask } = await setUp();
    await logIn();
    expect(await worker.call("browser_open", { url: `${hotel.url}/book?room=Suite` })).toContain(
      NEEDS_RELEASE,
    );

    const account = await worker.call("browser_snapshot");
    const saved = await worker.call("browser_act", {
      steps: [{ action: "follow", ref: refIn(account, "Invoice") }],
    });
    const ref = /"invoice.txt" as (\w+)/.exec(saved)?.[1];
    expect(await worker.call("read", { ref, scope: "requester" })).toContain("Due: 120 euros");
    const bobs = await startTask(hilo.bob, hilo.general);
    expect(await bobs.call("read", { ref, scope: "requester" })).toContain("There is nothing");
  });

  test.for([
    { cookies: "conversation", inDm: "Sign in" },
    { cookies: "user", inDm: "Welcome" },
  ])("with $cookies cookies, a login serves later Tasks of its person only", async ({ cookies, inDm }) => {
    const { hilo, hotel, logIn, startTask } = await setUp({ cookies });
    await logIn();
    const open = async (person: string, conversation: string) => {
      const worker = await startTask(person, conversation);
      return { worker, page: await worker.call("browser_open", { url: hotel.url }) };
    };

    const { worker, page } = await open(hilo.alice, hilo.general);
    expect(page).toContain("Welcome");
    expect(await worker.call("send", { to: "here", text: "Ada is a member." })).toContain("the DM with");
    expect((await open(hilo.bob, hilo.general)).page).toContain("Sign in");
    expect((await open(hilo.alice, hilo.chat.dm(hilo.alice))).page).toContain(inDm);
  });

  test("a Worker that is woken meanwhile sees nothing of the window", async () => {
    const { hilo, worker, takeWindow } = await setUp();
    await takeWindow();
    await hilo.chat.command(hilo.alice, hilo.general, "task T-1 change Look at the prices too");
    for (const tool of ["browser_snapshot", "browser_screenshot", "browser_close"]) {
      expect(await worker.call(tool)).toContain("The window is reserved for a login");
    }
  });

  test("once a Task has read what its thread may not, neither the thread nor the audit trail tells of its login", async () => {
    const hotel = await startHotel();
    const { hilo, startTask } = await startPuppets({
      web: { hosts: [hotel.host] },
      browser: { enabled: true, sandbox: false },
    });
    const deals = hilo.chat.addChannel("deals", { private: true, members: [hilo.alice] });
    hilo.chat.say(hilo.alice, deals, "The merger closes in May");
    const worker = await startTask(hilo.alice, hilo.general);
    expect(await worker.call("search", { query: "merger", scope: "requester" })).toContain("May");
    await worker.call("browser_open", { url: hotel.url });
    await worker.begin("browser_login");
    await expect.poll(() => hilo.postsIn(hilo.chat.dm(hilo.alice)).join()).toContain("/handoff/");
    await hilo.chat.command(hilo.alice, hilo.general, "cancel T-1");
    await hilo.idle();

    expect(hilo.postsIn(hilo.general).join()).not.toMatch(/login/i);
    const records = auditRecords(hilo.services.store, { event: "changed", limit: 10 }).map(unseal);
    const ofLogin = records.filter(({ detail }) => detail.startsWith("A login"));
    expect(ofLogin.map(({ label }) => label.includes(deals))).toEqual([true, true]);
  });

  test("expiry is not success, even for a window that was taken", async () => {
    const { hilo, worker, takeWindow, post, audited } = await setUp();
    const key = await takeWindow();
    expect((await post("input", key, { kind: "key", key: "F12" })).status).toBe(400);
    hilo.clock.advance(10 * MINUTE_MS);

    expect((await worker.next()).last).toContain("You are not logged in");
    expect((await post("end", key, { outcome: "returned" })).status).toBe(410);
    expect(await worker.call("browser_snapshot")).toContain("No window is open");
    expect(audited().slice(2)).toEqual(["A login expired."]);
  });

  test("on a phone, the site has the phone's width, a tap hits in a pop-up, and Ctrl+A selects", async () => {
    const fill = "position: fixed; inset: 0; width: 100%; height: 100%";
    const opener = `<button style="${fill}" onclick="open('/popup', '', 'width=500,height=300')">Log in</button>`;
    const { hilo, hotel, link, confirm } = await setUp({}, opener);
    hotel.routes["/popup"] =
      `<form action="/typed" onsubmit="this.width.value = innerWidth"><input type="hidden" name="width">
      <input name="user" value="old" style="position: fixed; top: 75%; left: 75%; width: 20%; height: 20%"></form>`;
    const { page, command } = await openInChromium(link, {
      viewport: { width: 375, height: 800 },
      hasTouch: true,
    });
    await confirm(hilo.alice, command.split(" ").at(-1)!);
    const frame = page.getByAltText("The site's page");
    await frame.tap();
    await page.getByText("/popup").waitFor();

    const { width, height } = (await frame.boundingBox())!;
    await frame.tap({ position: { x: width * 0.85, y: height * 0.85 } });
    await page.keyboard.press("Control+a");
    await page.keyboard.type("ada");
    await page.keyboard.press("Enter");
    await expect.poll(() => hotel.requests.map(({ path }) => path)).toContain("/typed?width=375&user=ada");

    await page.context().setOffline(true);
    await page.getByText("Hilo does not answer").waitFor();
    await page.context().setOffline(false);
    await page.getByText("Hilo does not answer").waitFor({ state: "hidden" });
  });

  test("a site with HTTP Basic gets its password, and neither the model nor another site does", async () => {
    const challenge = { status: 401, headers: { "www-authenticate": 'Basic realm="hotel"' } };
    const other = await startSite({ "/pixel": challenge });
    const { hilo, loginPage, worker, link, confirm } = await setUp(
      {},
      ({ headers: { authorization } }) =>
        authorization === `Basic ${btoa(`ada:${PASSWORD}`)}`
          ? `<h1>Welcome, Ada</h1><p>${authorization} ${PASSWORD}</p><img src="${other.url}/pixel">`
          : challenge,
      [other.host],
    );
    expect(loginPage).toContain("Use browser_login");
    const { page, command } = await openInChromium(link);
    await confirm(hilo.alice, command.split(" ").at(-1)!);
    await page.getByLabel("User name").fill("ada");
    await page.getByLabel("Password").fill(PASSWORD);
    await page.keyboard.press("Enter");
    await page.getByAltText("The site's page").waitFor();
    await page.getByRole("button", { name: "Give it back" }).click();
    await worker.next();

    const snapshot = await worker.call("browser_snapshot");
    expect(snapshot).toContain("Welcome, Ada");
    for (const secret of [PASSWORD, btoa(`ada:${PASSWORD}`)]) expect(snapshot).not.toContain(secret);
    expect(new Set(other.requests.map(({ headers }) => headers.authorization))).toEqual(new Set([undefined]));
  });

  test("a page with a frame that asks for HTTP Basic can be given back", async () => {
    const challenge = { status: 401, headers: { "www-authenticate": 'Basic realm="staff"' } };
    const other = await startSite({ "/staff": challenge });
    const { hilo, worker, link, confirm } = await setUp(
      {},
      () => `<h1>Sign in</h1><iframe src="${other.url}/staff"></iframe>`,
      [other.host],
    );
    const { page, command } = await openInChromium(link);
    await confirm(hilo.alice, command.split(" ").at(-1)!);
    await page.getByAltText("The site's page").click();
    await page.getByRole("button", { name: "Give it back" }).click();
    await worker.next();
    expect(await worker.call("browser_snapshot")).toContain("Sign in");
    expect(await worker.call("browser_screenshot")).toContain("screenshot.jpg");
  });

  test("a waiting Task's page says where the link is, and offers Steer only to its requester", async () => {
    const { hilo } = await setUp();
    const pageOf = async (person: string) =>
      (await signIn(await hilo.chat.command(person, hilo.general, "console"))).text("/tasks/T-1");
    expect(await pageOf(hilo.alice)).toMatch(/in the DM between Hilo and alice.*Steer/s);
    expect(await pageOf(hilo.bob)).toContain("only they can change");
    expect(await pageOf(hilo.bob)).not.toContain("Steer");
  });

  test("a window that was taken ends with its Task", async () => {
    const { hilo, takeWindow, post, audited } = await setUp();
    const key = await takeWindow();
    await hilo.chat.command(hilo.alice, hilo.general, "cancel T-1");
    expect((await post("input", key, { kind: "key", key: "Tab" })).status).toBe(410);
    expect(audited().slice(2)).toEqual(["A login ended with its Task."]);
  });

  test("a cancelled Task's unused link opens nothing", async () => {
    const { hilo, askForCode } = await setUp();
    await hilo.chat.command(hilo.alice, hilo.general, "cancel T-1");
    expect((await askForCode()).status).toBe(410);
  });

  test("after a restart the Worker is told that it is not logged in", async () => {
    const { hilo, worker, audited } = await setUp();
    await hilo.restart();
    expect((await worker.next()).last).toContain("You are not logged in");
    expect(audited().slice(1)).toEqual(["A login window was lost in a restart or a crash."]);
  });
});
