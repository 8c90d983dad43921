import { termsOf } from "./words.ts";

const MAX_SCANNED_CHARS = 12_000;

/** The part of a long text that has most of the query's terms. A short text comes back whole. */
export function excerptOf(text: string, query: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const wanted = termsOf(query);
  const step = Math.ceil(maxChars / 2);
  let best = { start: 0, found: 0 };
  for (let start = 0; start + step < Math.min(text.length, MAX_SCANNED_CHARS); start += step) {
    const found = termsOf(text.slice(start, start + maxChars)).intersection(wanted).size;
    if (found > best.found) best = { start, found };
  }
  const end = best.start + maxChars;
  const part = text.slice(best.start, end).toWellFormed();
  return `${best.start > 0 ? "…" : ""}${part}${end < text.length ? "…" : ""}`;
}
