/** `node test/simulation/run.ts FROM COUNT` runs many seeds. With no COUNT, it prints the story of one. */
import { simulate } from "./in-memory.ts";
import { addUp, Report } from "./report.ts";

const [from = 1, count] = process.argv.slice(2).map(Number);
if (!Number.isInteger(from) || (count !== undefined && !Number.isInteger(count))) {
  throw new Error("Give the first seed and how many to run, as in: run.ts 1 10000");
}

let total = new Report();
let failed = 0;
for (let seed = from; seed < from + (count ?? 1); seed++) {
  const report = await simulate(seed);
  total = addUp([total, report]);
  if (count === undefined) console.log(report.trace.join("\n"));
  if (report.failures.length > 0) {
    failed++;
    console.log(`Seed ${seed}: ${report.failures[0]?.split("\n")[0]}`);
  }
  if (seed % 1000 === 0) console.log(`Reached seed ${seed}.`);
}

for (const [what, amount] of [...total.counts].sort(([a], [b]) => a.localeCompare(b)))
  console.log(`${amount}\t${what}`);
const { user, system } = process.cpuUsage();
console.log(`${failed} of ${count ?? 1} seeds failed, in ${Math.round((user + system) / 1e6)} s of CPU.`);
process.exitCode = failed > 0 ? 1 : 0;
