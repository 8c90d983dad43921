import { expect, onTestFinished, test, vi } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../src/support/clock.ts";
import { signIn } from "../console/visitor.ts";
import { call, type Script, type ScriptAnswer, send, startFakeModel } from "../fakes/model.ts";
import { type Hilo, type HiloOptions, inputsOf, isTurn, isWorker, setUpHilo } from "../harness.ts";
import { finish, reaches, silence } from "../tasks/setup.ts";

/** So a hundred tokens of input cost a cent. */
const prices = { "compatible:main": { input: 100, output: 0 }, "compatible:small": { input: 1, output: 0 } };

function costing(dollars: number, answer: ScriptAnswer): ScriptAnswer {
  return { ...answer, tokens: { input: dollars * 10_000, cacheRead: 0, cacheWrite: 0, output: 1 } };
}

async function start({ env, script, options }: HiloOptions) {
  const hilo = await setUpHilo("slack", {
    env: { HILO_MODEL: "compatible:main", ...env },
    options: { prices, ...options },
    script,
  });
  // The day must not turn by itself.
  hilo.clock.advance(DAY_MS - (hilo.clock.now() % DAY_MS) + HOUR_MS);
  return hilo.start();
}

function status(hilo: Hilo) {
  return hilo.chat.command(hilo.chat.owner, hilo.general, "status");
}

const NOTHING_ELSE = "All else $0.00 0 tokens";

/** The words of one of the Spend page's rankings. */
async function ranking(hilo: Hilo, person: string, title: string) {
  const visitor = await signIn(await hilo.chat.command(person, hilo.general, "console"));
  const [, section = ""] = (await visitor.text("/spend")).split(title);
  return section
    .split("</section>")[0]
    ?.replaceAll(/(<[^>]*>|\s)+/g, " ")
    .trim();
}

test("a budget in money is shared, outlasts a restart, stops all work, and comes back the next day", async () => {
  const hilo = await start({ env: { HILO_DAILY_DOLLARS: "10" }, script: () => costing(6, send("Noted.")) });
  const { alice, bob, general } = hilo;
  expect(await hilo.ask(alice, general, "@hilo one")).toEqual(["Noted."]);
  await hilo.restart();
  expect(await status(hilo)).toContain("Money today: $6.00 of $10.00");
  expect(await hilo.ask(alice, general, "@hilo two")).toEqual([expect.stringContaining("your share")]);
  expect(await hilo.ask(bob, general, "@hilo three")).toEqual(["Noted."]);

  const said = hilo.chat.say(hilo.chat.owner, general, "@hilo four");
  await hilo.idle();
  expect(hilo.repliesTo(said)).toEqual([expect.stringContaining("budget is spent")]);
  expect(await status(hilo)).toMatch(/raise HILO.?_DAILY.?_DOLLARS and restart/);
  expect(await (await fetch(`${hilo.app.url}/metrics`)).text()).toMatch(/^hilo_dollars_today\{.*\} 12$/m);

  hilo.model.script = () => costing(1, send("Noted."));
  hilo.clock.advance(DAY_MS - 30 * MINUTE_MS);
  await expect.poll(() => hilo.repliesTo(said).at(-1)).toBe("Noted.");
});

test("a budget in money is refused for a model that has no price", async () => {
  const env = { HILO_DAILY_DOLLARS: "10", HILO_MODEL: "compatible:unlisted" };
  await expect(start({ env })).rejects.toThrow("needs a price for compatible:unlisted");
});

test("money is shown by person, Task and schedule, as far as the reader may read", async () => {
  const hilo = await start({
    script(request) {
      if (isWorker(request)) return costing(5, finish("Summed"));
      if (!inputsOf(request).includes("daily")) return costing(1, send("Noted."));
      const daily = call("schedule", { goal: "Sum up", when: "0 2 * * *", zone: "UTC" });
      return costing(1, request.calls.length === 0 ? daily : silence);
    },
  });
  const { alice, bob, chat } = hilo;
  await hilo.ask(alice, hilo.general, "@hilo hello");
  await hilo.ask(alice, chat.dm(alice), "sum up daily");
  await hilo.stop();
  hilo.clock.advance(HOUR_MS);
  await hilo.start();
  await reaches(hilo, "T-1", "done");
  await hilo.idle();

  expect(await chat.command(alice, hilo.general, "task T-1")).toContain("50,001 tokens ($5.00)");
  const { tokensToday, dollarsToday } = hilo.services.spend;
  expect(await ranking(hilo, alice, "By person")).toBe(
    `alice $${dollarsToday}.00 ${tokensToday.toLocaleString("en")} tokens ${NOTHING_ELSE}`,
  );
  const allElse = (tokens: number, dollars: number) =>
    `All else $${dollarsToday - dollars}.00 ${(tokensToday - tokens).toLocaleString("en")} tokens`;
  expect(await ranking(hilo, alice, "By Task")).toBe(`T-1 Sum up $5.00 50,001 tokens ${allElse(50_001, 5)}`);
  expect(await ranking(hilo, alice, "By schedule or trigger")).toBe(
    `S-1 Sum up $5.00 50,001 tokens ${allElse(50_001, 5)}`,
  );
  // Only an owner is told the size of what they may not read.
  for (const [other, rest] of Object.entries({ [bob]: NOTHING_ELSE, [chat.owner]: allElse(10_001, 1) })) {
    expect(await ranking(hilo, other, "By person")).toBe(`alice $1.00 10,001 tokens ${rest}`);
    expect(await ranking(hilo, other, "By schedule or trigger")).toBe("Nothing yet.");
  }
});

async function startWithSmall(script: Script) {
  const small = await startFakeModel(script);
  onTestFinished(() => small.close());
  const hilo = await start({
    env: { HILO_SMALL_MODEL: "compatible:small", HILO_SMALL_MODEL_URL: small.settings.url },
    options: { tasks: { triage_batch_seconds: 1 } },
    script(request) {
      if (!isTurn(request)) return { text: "From the main model" };
      const isNew = inputsOf(request).includes("decided") && request.calls.length === 0;
      return isNew ? call("facts_update", { add: ["We ship in May"] }) : send("Noted.");
    },
  });
  async function talkAtLength() {
    for (let turn = 0; turn < 6; turn++)
      await hilo.ask(hilo.alice, hilo.general, `@hilo ${"word ".repeat(360)}`);
    return hilo.model.requests.at(-1)?.prompt;
  }
  return { hilo, small, talkAtLength };
}

test("the small model checks facts, summarises and does triage, and takes no turn", async () => {
  const { hilo, small, talkAtLength } = await startWithSmall(({ tools }) =>
    tools.length > 0 ? send("On the fridge") : { text: "From the small model" },
  );
  await hilo.ask(hilo.alice, hilo.general, "@hilo we have decided");
  expect(small.requests.map(({ prompt }) => prompt)).toEqual([expect.stringContaining("We ship in May")]);
  expect(await talkAtLength()).toContain("> From the small model");

  await hilo.chat.command(hilo.chat.owner, hilo.general, "triage on");
  const said = hilo.chat.say(hilo.bob, hilo.general, "where is the wifi code?");
  await expect.poll(() => hilo.repliesTo(said)).toEqual(["On the fridge"]);
  expect(hilo.model.requests.every(isTurn)).toBe(true);
  expect(small.requests.some(isTurn)).toBe(false);
});

test("the main model stands in for a small one that is out of service, and the owners can see that", async () => {
  const { hilo, talkAtLength } = await startWithSmall(() => ({ status: 401 }));
  expect(await talkAtLength()).toContain("> From the main model");
  expect(await status(hilo)).toContain("compatible:main answers in its place");
});

test("an answer of the small model does not end the warning about the main one", async () => {
  const { hilo } = await startWithSmall(() => send("On the fridge"));
  await hilo.chat.command(hilo.chat.owner, hilo.general, "triage on");
  hilo.model.script = () => ({ status: 401 });
  await hilo.ask(hilo.alice, hilo.general, "@hilo hello");
  const { problems } = hilo.services.health;
  await expect.poll(() => problems.has("model")).toBe(true);
  const said = hilo.chat.say(hilo.bob, hilo.general, "where is the wifi code?");
  const ends = vi.spyOn(hilo.services.health, "clear");
  await expect.poll(() => hilo.repliesTo(said)).toEqual(["On the fridge"]);
  expect(ends).not.toHaveBeenCalledWith("model");
});
