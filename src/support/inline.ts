/** A web address, without the punctuation of the sentence around it, or one character of Markdown's syntax. */
const ADDRESS_OR_SYNTAX =
  /(https?:\/\/(?:[^\s<>`|()…]|\([^\s<>`|()…]*\))+(?<![.,;:!?'"”’*\]]))|[\\`*_[\]<>~|]/gi;

/** Puts people's or a model's words into one line of a reply, as text and never as markup. */
export function inline(text: string, maxChars = 200): string {
  const line = text.replaceAll(/\s+/g, " ").trim();
  const cut = line.length > maxChars ? `${line.slice(0, maxChars).toWellFormed()}…` : line;
  // A backslash inside an address would become part of it.
  return cut.replaceAll(ADDRESS_OR_SYNTAX, (match, address) => (address ? `<${match}>` : `\\${match}`));
}
