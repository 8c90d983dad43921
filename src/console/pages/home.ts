import { Hono } from "hono";
import { html } from "hono/html";
import { formatDollars } from "../../agent/cost.ts";
import type { Asker } from "../../commands/asker.ts";
import { runCommand } from "../../commands/dispatch.ts";
import { page } from "../layout.ts";
import { markdown } from "../markdown.ts";
import { count, live, rows, section, tile } from "../parts.ts";
import type { Html, Visiting } from "../visit.ts";
import { taskRow } from "./tasks.ts";
import { firstSteps } from "./trial.ts";

const MAX_TASKS = 5;

export const homeRoutes: Hono<Visiting> = new Hono<Visiting>().get("/", async (context) => {
  const { asker, local } = context.var;
  const { open, ended } = await asker.tasks.list(asker.viewer, MAX_TASKS);
  const latest = [...open, ...ended].slice(0, MAX_TASKS).map((task) => taskRow(asker, task));
  const status = await runCommand(asker, { ...asker.place, person: asker.person, text: "status" });
  const isWelcome = local !== undefined && local.tour === undefined;

  const statusSection = section("Status", html`<div class="card">${markdown(status)}</div>`);
  const work = [
    await tiles(asker),
    section("Latest Tasks", rows(latest, "No Tasks yet. Ask Hilo for longer work, and it starts one.")),
  ];
  const overview = asker.health.kinds.length > 0 ? [statusSection, ...work] : [...work, statusSection];
  return page(context, {
    title: isWelcome ? "Welcome to Hilo" : "Overview",
    lead: isWelcome
      ? "One agent for a whole team, which shows nobody what they may not read. Try it here, with invented people."
      : "Every page shows only what you may read in the chat.",
    body: html`${isWelcome && firstSteps(asker, local)}${live("overview", overview)}`,
    refreshSeconds: 5,
  });
});

async function tiles({ tasks, releases, knowledge, spend, person, viewer }: Asker): Promise<Html> {
  const { queued, running, waiting, reporting } = await tasks.counts(viewer);
  const spent =
    spend.dollarsToday > 0
      ? tile("Spent today", formatDollars(spend.dollarsToday), "/spend")
      : tile("Tokens today", count(spend.tokensToday), "/spend");
  return html`<div class="stack tiles">
    ${tile("Open Tasks", count(queued + running + waiting + reporting), "/tasks")}
    ${tile("Releases for you", count((await releases.awaiting(person, viewer)).length), "/releases")}
    ${tile("Facts", count((await knowledge.facts.list(viewer)).length), "/facts")}${spent}
  </div>`;
}
