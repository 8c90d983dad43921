import { Hono } from "hono";
import { html } from "hono/html";
import { page } from "../layout.ts";
import { count, live, section } from "../parts.ts";
import { USAGE_DAYS, type Usage, usageFor } from "../usage.ts";
import type { Html, Visiting } from "../visit.ts";

const MAX_RANKED = 15;
const CHART_HEIGHT = 100;
const BAR_WIDTH = 0.7;

const DAY_FORMAT = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });

export const spendRoutes: Hono<Visiting> = new Hono<Visiting>().get("/spend", async (context) => {
  const { asker } = context.var;
  const { spend, viewer } = asker;
  const { days, byConversation, byTask } = await usageFor(asker);
  const today = html`<div class="card stack">
    <p><b class="figure">${count(spend.tokensToday)}</b> of the workspace's ${count(spend.dailyTokens)} tokens today</p>
    <progress value="${spend.tokensToday}" max="${spend.dailyTokens}" aria-label="Today's budget"></progress>
  </div>`;
  const conversations = ranking(byConversation, (id) => html`${viewer.nameOf(id)}`);
  const tasks = ranking(byTask, (id) => html`<a href="/tasks/${id}">${id}</a>`);
  return page(context, {
    title: "Spend",
    lead: `Tokens in and out over the last ${USAGE_DAYS} days. Days are UTC.`,
    body: live("spend", [
      today,
      section("By day", chart(days)),
      html`<div class="halves">${section("By conversation", conversations)}${section("By Task", tasks)}</div>`,
    ]),
    refreshSeconds: 60,
  });
});

function chart(days: Usage["days"]): Html {
  const peak = Math.max(...days.map(({ readable, elsewhere }) => readable + elsewhere));
  const heightOf = (tokens: number): number => (tokens / (peak || 1)) * CHART_HEIGHT;
  const bars = days.map(({ atMs, readable, elsewhere }, index) => {
    const bar = (name: string, tokens: number): Html =>
      html`<rect class="${name}" x="${index + (1 - BAR_WIDTH) / 2}" width="${BAR_WIDTH}"
        y="${CHART_HEIGHT - heightOf(tokens)}" height="${heightOf(tokens)}" />`;
    const whole = readable + elsewhere;
    return html`<g>
      <title>${DAY_FORMAT.format(atMs)}: ${count(whole)} tokens</title>
      ${bar("elsewhere", whole)}${bar("readable", readable)}
    </g>`;
  });
  const figures = days
    .toReversed()
    .map(
      ({ atMs, readable, elsewhere }) =>
        html`<tr><td>${DAY_FORMAT.format(atMs)}</td><td>${count(readable + elsewhere)}</td></tr>`,
    );
  const hasElsewhere = days.some(({ elsewhere }) => elsewhere > 0);
  return html`<figure class="card stack">
    <p class="meta">
      <span>Highest day: ${count(peak)}</span><span class="key readable">what you may read</span>
      ${hasElsewhere && html`<span class="key elsewhere">all else</span>`}
    </p>
    <svg class="chart" viewBox="0 0 ${days.length} ${CHART_HEIGHT}" preserveAspectRatio="none" role="img" aria-label="Tokens by day">
      ${bars}
    </svg>
    <p class="meta axis"><span>${DAY_FORMAT.format(days[0]?.atMs)}</span><span>Today</span></p>
    <details id="days"><summary>As a table</summary><table class="ranking">${figures}</table></details>
  </figure>`;
}

function ranking(sums: readonly [string, number][], nameOf: (id: string) => Html): Html {
  const largest = sums[0]?.[1];
  if (largest === undefined) return html`<p class="empty">Nothing yet.</p>`;
  const lines = sums.slice(0, MAX_RANKED).map(
    ([id, tokens]) => html`<tr>
      <td>${nameOf(id)}</td>
      <td><progress value="${tokens}" max="${largest}" aria-hidden="true"></progress></td>
      <td>${count(tokens)}</td>
    </tr>`,
  );
  return html`<div class="card"><table class="ranking">${lines}</table></div>`;
}
