import { RequestError } from "../support/errors.ts";

const PAGE_CHARS = 12_000;

/** One page of a long text, counted from 1, and a line that says where it stands when there are several. */
export function pageOf(text: string, page: number): { text: string; footer: string } {
  const pages = Math.max(1, Math.ceil(text.length / PAGE_CHARS));
  if (page > pages) throw new RequestError(`There is no page ${page}. The last one is ${pages}.`);
  return {
    text: text.slice(boundary(text, (page - 1) * PAGE_CHARS), boundary(text, page * PAGE_CHARS)),
    footer: pages === 1 ? "" : `\n(page ${page} of ${pages})`,
  };
}

/**
 * One page of lines that have headers. A later page can begin inside quoted text. It repeats that text's ref, so
 * that the text can be traced to its entry, and a quote mark, so that it cannot pass for a header.
 */
export function pageOfLines(lines: readonly string[], page: number): string {
  const whole = lines.join("\n");
  const { text, footer } = pageOf(whole, page);
  if (page === 1) return text + footer;
  const earlier = whole.slice(0, (page - 1) * PAGE_CHARS);
  const ref = earlier.match(/^\[[\w.-]+\] /gm)?.at(-1) ?? "";
  return `${ref}(continued)\n> …${text}${footer}`;
}

/** Moves a cut out of the middle of a surrogate pair. */
function boundary(text: string, index: number): number {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff ? index + 1 : index;
}
