/** A web address, without the punctuation of the sentence around it, or one character of Markdown's syntax. */
const ADDRESS_OR_SYNTAX =
  /(https?:\/\/(?:[^\s<>`|()…]|\([^\s<>`|()…]*\))+(?<![.,;:!?'"”’*\]]))|[\\`*_[\]<>~|]/gi;

/** Puts people's or a model's words into one line of a reply, as text and never as markup. */
export function inline(text: string, maxChars = 200): string {
  const line = text.replaceAll(/\s+/g, " ").trim();
  // It is cut between words, unless that would lose much, as in a language without spaces.
  const space = line.length > maxChars ? line.lastIndexOf(" ", maxChars) : -1;
  const cut = shortened(line, space > maxChars * 0.8 ? space : maxChars);
  // A backslash inside an address would become part of it.
  return cut.replaceAll(ADDRESS_OR_SYNTAX, (match, address) => (address ? `<${match}>` : `\\${match}`));
}

/** As `inline`, for a name or a link's title, in which not even an address may become a link. */
export function literal(text: string): string {
  return text.replaceAll(/[\\`*_[\]<>~|&]|:(?=\/\/)|(?<=www)\./gi, "\\$&");
}

export function shortened(text: string, maxChars: number): string {
  return text.length > maxChars ? `${text.slice(0, maxChars).toWellFormed()}…` : text;
}

const LIST = new Intl.ListFormat("en-GB");

/** "a, b and c", with each named once. */
export function listed(items: Iterable<string>): string {
  return LIST.format(new Set(items));
}
