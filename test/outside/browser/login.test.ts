import { chromium } from "playwright-core";
import { describe, expect, onTestFinished, test } from "vitest";
import { findChromium } from "../../../src/outside/browser/chromium.ts";
import { MINUTE_MS } from "../../../src/support/clock.ts";
import { NEEDS_RELEASE, startPuppets } from "../puppet.ts";
import { PASSWORD, refIn, startHotel } from "./hotel.ts";

const executablePath = findChromium(undefined);

/** Alice's Worker has opened the hotel in #general, and has handed its window over. */
async function setUp(browser: object = {}) {
  const hotel = await startHotel();
  const puppets = await startPuppets({
    web: { hosts: [hotel.host] },
    browser: { enabled: true, sandbox: false, ...browser },
  });
  const { hilo } = puppets;
  const worker = await puppets.startTask(hilo.alice, hilo.general);
  const loginPage = await worker.call("browser_open", { url: hotel.url });
  const fillPassword = { action: "fill", ref: refIn(loginPage, "Password"), text: "a guess" };
  expect(await worker.call("browser_act", { steps: [fillPassword] })).toContain("Only a person");

  await worker.begin("browser_login");
  const findLink = () =>
    /http[^\s<|]+\/handoff\/[^\s>|]+/.exec(hilo.postsIn(hilo.chat.dm(hilo.alice)).join())?.[0];
  await expect.poll(findLink).toBeDefined();
  const link = findLink() ?? "";

  const post = (path: string, key: string, body?: object) =>
    fetch(new URL(path, link), { method: "POST", headers: { "x-handoff": key }, body: JSON.stringify(body) });
  const claim = () => post("claim", new URL(link).hash.slice(1));

  /** What the hand-off page does, without a second browser. */
  async function logIn() {
    const { key } = (await (await claim()).json()) as { key: string };
    await post("input", key, { kind: "click", x: 0.05, y: 0.05 });
    await post("input", key, { kind: "key", key: "Tab" });
    await post("input", key, { kind: "text", text: PASSWORD });
    await post("input", key, { kind: "key", key: "Enter" });
    await post("end", key, { outcome: "returned" });
    await worker.next();
  }
  return { ...puppets, hotel, worker, link, post, claim, logIn };
}

describe.skipIf(!executablePath)("a login hand-off in Chromium", () => {
  test("a person logs in, the password shows nowhere, and a booking waits for its release", async () => {
    const { hilo, hotel, worker, link, claim, tracesOf } = await setUp();
    expect(hilo.postsIn(hilo.general).join()).not.toContain("/handoff");

    const persons = await chromium.launch({
      executablePath,
      args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost"],
    });
    onTestFinished(() => persons.close());
    const page = await persons.newPage();
    const response = await page.goto(link);
    expect(response?.headers()["content-security-policy"]).toContain("default-src 'none'");
    await page.getByRole("button", { name: "Take the window" }).click();
    await page.getByText("/login").waitFor();
    expect((await claim()).status).toBe(410);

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
    const { hilo, worker, claim } = await setUp();
    await claim();
    const { store, runs } = hilo.services.workspace;
    const waiting = store.get(store.db.selectFrom("handoffs").select("run"));
    await store.commit(() => runs.notify(waiting?.run ?? "", { text: "Other news", label: [] }));
    for (const tool of ["browser_snapshot", "browser_screenshot", "browser_close"]) {
      expect(await worker.call(tool)).toContain("The requester has the window");
    }
  });

  test("expiry is not success, even for a window that was taken", async () => {
    const { hilo, worker, claim, post } = await setUp();
    const { key } = (await (await claim()).json()) as { key: string };
    expect((await post("input", key, { kind: "key", key: "F12" })).status).toBe(400);
    hilo.clock.advance(10 * MINUTE_MS);

    expect((await worker.next()).last).toContain("You are not logged in");
    expect((await post("end", key, { outcome: "returned" })).status).toBe(410);
    expect(await worker.call("browser_snapshot")).toContain("No window is open");
  });

  test("a window that was taken ends with its Task", async () => {
    const { hilo, claim, post } = await setUp();
    const { key } = (await (await claim()).json()) as { key: string };
    await hilo.chat.command(hilo.alice, hilo.general, "cancel T-1");
    expect((await post("input", key, { kind: "key", key: "Tab" })).status).toBe(410);
  });

  test("a cancelled Task's unused link opens nothing", async () => {
    const { hilo, claim } = await setUp();
    await hilo.chat.command(hilo.alice, hilo.general, "cancel T-1");
    expect((await claim()).status).toBe(410);
  });

  test("after a restart the Worker is told that it is not logged in", async () => {
    const { hilo, worker } = await setUp();
    await hilo.restart();
    expect((await worker.next()).last).toContain("You are not logged in");
  });
});
