import { Hono } from "hono";
import { html } from "hono/html";
import { startOfDayMs } from "../../agent/budget.ts";
import { addCosts, type Cost, formatDollars, NO_COST } from "../../agent/cost.ts";
import type { Asker } from "../../commands/asker.ts";
import { personName } from "../../directory/names.ts";
import { DAY_MS } from "../../support/clock.ts";
import { shortened } from "../../support/inline.ts";
import { localClock } from "../../support/local-time.ts";
import { page } from "../layout.ts";
import { withoutMarks } from "../markdown.ts";
import { count, live, rows, section } from "../parts.ts";
import { spentSince } from "../rows.ts";
import type { Html, Visiting } from "../visit.ts";
import { taskLink } from "./tasks.ts";

const USAGE_DAYS = 30;
const MAX_RANKED = 15;
const MAX_GOAL_CHARS = 60;
const CHART_HEIGHT = 100;
const BAR_WIDTH = 0.7;

const NO_PRICE =
  "Hilo knows no price for this model. To see money here, give one under “prices” in hilo.yaml.";

type Unit = keyof Cost;

const DAY_FORMAT = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });

export const spendRoutes: Hono<Visiting> = new Hono<Visiting>().get("/spend", async (context) => {
  const { asker } = context.var;
  const { store, clock, directory, spend, viewer, person } = asker;
  const sinceMs = startOfDayMs(clock.now()) - (USAGE_DAYS - 1) * DAY_MS;
  const all = spentSince(store, sinceMs);
  const readable = (await viewer.open(all)).flat();
  const allTotals = all.flatMap(({ totals }) => totals);
  const readableByDay = sumBy(readable, "day");
  // An owner pays the whole bill, so they see each day's total, though not where it went.
  const isOwner = directory.people.isOwner(person);
  const wholeByDay = isOwner ? sumBy(allTotals, "day") : readableByDay;
  const days = Array.from({ length: USAGE_DAYS }, (_, day) => ({
    name: DAY_FORMAT.format(sinceMs + day * DAY_MS),
    readable: readableByDay.get(day) ?? NO_COST,
    whole: wholeByDay.get(day) ?? NO_COST,
  }));

  const total = days.map(({ whole }) => whole).reduce(addCosts);
  // Money leads wherever there is a price.
  const unit = total.dollars > 0 || spend.dollarsToday > 0 ? "dollars" : "tokens";
  const rank = (field: "audience" | "person" | "task" | "trigger", nameOf: (id: string) => Html) =>
    ranking(sumBy(readable, field), total, unit, nameOf);
  const conversations = rank("audience", (id) => html`${viewer.nameOf(id)}`);
  const people = rank("person", (id) => html`${personName(directory, id)}`);
  const tasks = rank("task", async (id) => taskLink(await asker.tasks.find(viewer, id), MAX_GOAL_CHARS));
  const goals = new Map((await asker.triggers.list(viewer)).map(({ id, goal }) => [id, withoutMarks(goal)]));
  const triggers = rank(
    "trigger",
    (id) =>
      html`<a href="/schedules#${id}"><code>${id}</code> ${shortened(goals.get(id) ?? "", MAX_GOAL_CHARS)}</a>`,
  );
  return page(context, {
    title: "Spend",
    lead: `What the model has cost over the last ${USAGE_DAYS} days. ${dayInWords(asker)}`,
    body: live("spend", [
      today(asker, unit),
      section("By day", [
        html`<p>In these ${USAGE_DAYS} days: <b>${inWords(total)}</b>${!isOwner && ", of what you may read"}.</p>`,
        chart(days, unit),
      ]),
      html`<div class="stack halves">${section("By conversation", conversations)}${section("By person", people)}</div>`,
      html`<div class="stack halves">${section("By Task", tasks)}${section("By schedule or trigger", triggers)}</div>`,
    ]),
    refreshSeconds: 60,
  });
});

/** The budget has one day for everyone, and the chart keeps to it so that the two can be compared. */
function dayInWords({ clock, timeZone }: Asker): string {
  const start = localClock(startOfDayMs(clock.now()), timeZone);
  return `A day is the budget's, in UTC${start === "00:00" ? "" : `: it starts at ${start} your time`}.`;
}

function today({ spend }: Asker, unit: Unit): Html {
  const spent = { tokens: spend.tokensToday, dollars: spend.dollarsToday };
  const limits = { tokens: spend.dailyTokens, dollars: spend.dailyDollars };
  const units: Unit[] = unit === "dollars" || limits.dollars < Infinity ? ["dollars", "tokens"] : ["tokens"];
  const lines = units.map((each) => {
    const figure = html`<b class="${each === unit && "figure"}">${amount(spent, each)}</b>`;
    if (limits[each] === Infinity) return html`<p>${figure} spent by the workspace today</p>`;
    return html`<p>${figure} of the workspace's ${amount(limits, each)}${each === "tokens" && " tokens"} today</p>
      <progress value="${spent[each]}" max="${limits[each]}" aria-label="Today's budget in ${each}"></progress>`;
  });
  const isUnpriced = unit === "tokens" && spent.tokens > 0;
  return html`<div class="card stack">${lines}${isUnpriced && html`<p class="fine">${NO_PRICE}</p>`}</div>`;
}

function amount(cost: Cost, unit: Unit): string {
  return unit === "dollars" ? formatDollars(cost.dollars) : count(cost.tokens);
}

function inWords({ tokens, dollars }: Cost): string {
  return `${dollars > 0 ? `${formatDollars(dollars)}, for ` : ""}${count(tokens)} tokens`;
}

/** Adds up the costs for each value of a field. Leaves out the rows that have none. */
function sumBy<Row extends Cost, Field extends keyof Row>(spent: Row[], field: Field) {
  const sums = new Map<NonNullable<Row[Field]>, Cost>();
  for (const row of spent) {
    const key = row[field];
    if (key !== undefined && key !== null) sums.set(key, addCosts(sums.get(key) ?? NO_COST, row));
  }
  return sums;
}

function chart(days: readonly { name: string; readable: Cost; whole: Cost }[], unit: Unit): Html {
  const peak = days.map(({ whole }) => whole).reduce((a, b) => (b[unit] > a[unit] ? b : a));
  const heightOf = (cost: Cost): number => (cost[unit] / (peak[unit] || 1)) * CHART_HEIGHT;
  const bar = (kind: string, index: number, cost: Cost): Html =>
    html`<rect class="${kind}" x="${index + (1 - BAR_WIDTH) / 2}" width="${BAR_WIDTH}"
      y="${CHART_HEIGHT - heightOf(cost)}" height="${heightOf(cost)}" />`;
  const bars = days.map(
    ({ name, readable, whole }, index) => html`<g>
      <title>${name}: ${inWords(whole)}</title>
      ${bar("elsewhere", index, whole)}${bar("readable", index, readable)}
    </g>`,
  );
  const figures = days.map(({ name, whole }) => html`<tr><td>${name}</td>${cells(whole, unit)}</tr>`);
  const hasElsewhere = days.some(({ readable, whole }) => whole.tokens > readable.tokens);
  return html`<figure class="card stack">
    <p class="meta">
      <span>Highest day: ${amount(peak, unit)}</span><span class="key readable">what you may read</span>
      ${hasElsewhere && html`<span class="key elsewhere">all else</span>`}
    </p>
    <svg class="chart" viewBox="0 0 ${days.length} ${CHART_HEIGHT}" preserveAspectRatio="none" role="img" aria-label="Spend by day">
      ${bars}
    </svg>
    <p class="meta axis"><span>${days[0]?.name}</span><span>Today</span></p>
    <details id="days"><summary>As a table</summary><table class="ranking">${figures.reverse()}</table></details>
  </figure>`;
}

function ranking(sums: Map<string, Cost>, total: Cost, unit: Unit, nameOf: (id: string) => Html): Html {
  const ranked = [...sums]
    .sort((a, b) => b[1][unit] - a[1][unit] || b[1].tokens - a[1].tokens)
    .slice(0, MAX_RANKED);
  const largest = ranked[0]?.[1][unit];
  if (largest === undefined) return rows([], "Nothing yet.");
  const lines = ranked.map(
    ([id, cost]) => html`<tr>
      <td>${nameOf(id)}</td>
      <td><progress value="${cost[unit]}" max="${largest}" aria-hidden="true"></progress></td>
      ${cells(cost, unit)}
    </tr>`,
  );
  const listed = ranked.map(([, cost]) => cost).reduce(addCosts);
  const rest = { tokens: total.tokens - listed.tokens, dollars: Math.max(0, total.dollars - listed.dollars) };
  const last = html`<tr class="muted"><td>All else</td><td></td>${cells(rest.tokens > 0 ? rest : NO_COST, unit)}</tr>`;
  return html`<div class="card"><table class="ranking">${lines}${last}</table></div>`;
}

function cells(cost: Cost, unit: Unit): Html {
  const tokens = unit === "dollars" && html`<td class="number muted">${count(cost.tokens)} tokens</td>`;
  return html`<td class="number">${amount(cost, unit)}</td>${tokens}`;
}
