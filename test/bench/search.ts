// Search latency and indexing speed, on messages built from IRC logs.
// Usage: node test/bench/search.ts IRC_FOLDER [MESSAGES]
import type { ChatMessage } from "../../src/chat/types.ts";
import { openDatabase } from "../../src/store/open.ts";
import { Library } from "../knowledge/search/library.ts";
import { scratchFolder } from "./child.ts";
import { readIrc } from "./irc.ts";
import { percentile } from "./subject.ts";

const CHANNELS = 1000;
const BATCH = 2000;
/** The last messages are stored one commit each, as a live workspace stores them. */
const LIVE_MESSAGES = 500;
const QUERIES = 300;

const [folder, size = "1000000"] = process.argv.slice(2);
if (!folder) throw new Error("Usage: node test/bench/search.ts IRC_FOLDER [MESSAGES]");
const total = Number(size);

const irc = readIrc(folder);
const database = await openDatabase(scratchFolder());
const library = new Library(database);
library.addPerson("ana", "Ana");
library.addPerson("guest", "Guest", "guest");
for (let channel = 0; channel < CHANNELS; channel++) {
  library.setChannel(`c${channel}`, { members: channel === 0 ? ["guest"] : [] });
}
await library.directory.resolve(Array.from({ length: CHANNELS }, (_, channel) => `c${channel}`));

function messageAt(index: number): ChatMessage {
  const { author, text } = irc.line(index);
  const conversation = `c${index % CHANNELS}`;
  return library.message(text, { author, conversation, sentAtMs: Date.UTC(2024, 0, 1) + index * 60_000 });
}

async function fill(what: string, from: number, to: number, batch: number) {
  const startMs = performance.now();
  for (let next = from; next < to; next += batch) {
    await library.record(Array.from({ length: Math.min(batch, to - next) }, (_, i) => messageAt(next + i)));
  }
  console.log(`${what}: ${Math.round(((to - from) / (performance.now() - startMs)) * 1000)} messages/s`);
}

async function measure(what: string, linesPerQuery: number, search: (text: string) => Promise<unknown>) {
  const times: number[] = [];
  for (let query = 0; query < QUERIES; query++) {
    const text = irc.question(query, linesPerQuery);
    const startMs = performance.now();
    await search(text);
    times.push(performance.now() - startMs);
  }
  const at = (share: number) => percentile(times, share).toFixed(2);
  console.log(`${what}: p50 ${at(0.5)} ms, p95 ${at(0.95)} ms`);
}

if (total > LIVE_MESSAGES) await fill("storing in batches", 0, total - LIVE_MESSAGES, BATCH);
await fill("storing one by one", total - LIVE_MESSAGES, total, 1);
const indexSize = "SELECT sum(pgsize) AS bytes FROM dbstat WHERE name LIKE '%search_%'";
console.log(`index: ${Math.round(Number(database.sqlite.prepare(indexSize).pluck().get()) / 1000)} kB`);

const guest = { destination: ["c0"] };
await measure("search, member", 1, (text) => library.find(text));
await measure("search, member, long query", 4, (text) => library.find(text));
await measure("search, guest", 1, (text) => library.find(text, {}, guest));
await measure("search, one old month", 1, (text) => library.find(text, { until: "2024-01-31" }));
await measure("automatic hits, member", 4, (text) => library.glance("c1", text));
await measure("automatic hits, guest", 4, (text) => library.glance("c0", text));

await library.background.stop();
database.close();
