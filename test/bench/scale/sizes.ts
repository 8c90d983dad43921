// Mentions, commands, import and export in an empty workspace, a usual one, and one of ten times that size.
// Usage, after `npm run build`: node test/bench/scale/sizes.ts IRC_FOLDER [empty|usual|tenfold]... [--keep FOLDER]
import { mkdirSync } from "node:fs";
import { loadavg } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { scratchFolder } from "../child.ts";
import { readIrc } from "../irc.ts";
import { SIZES } from "./company.ts";
import { finishSite, openSite, type Site, timeMentions } from "./history.ts";

const { values, positionals } = parseArgs({ options: { keep: { type: "string" } }, allowPositionals: true });
const [ircFolder, ...wanted] = positionals;
if (!ircFolder) throw new Error("Name a folder of IRC logs.");
const irc = readIrc(ircFolder);

const sites = new Map<string, Site>();
for (const [name, size] of Object.entries(SIZES)) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  const folder = join(values.keep ?? scratchFolder(), name);
  mkdirSync(folder, { recursive: true });
  sites.set(name, await openSite(size, irc, folder));
}
await timeMentions([...sites.values()], irc);

const table: Record<string, Record<string, number>> = {};
for (const [name, site] of sites) {
  const figures = { ...(await finishSite(site)), "load average": loadavg()[0]! };
  for (const [measure, value] of Object.entries(figures)) {
    table[measure] = { ...table[measure], [name]: Number(value.toPrecision(3)) };
  }
}
console.table(table);
