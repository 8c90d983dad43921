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

/** Moves a cut out of the middle of a surrogate pair. */
function boundary(text: string, index: number): number {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff ? index + 1 : index;
}
