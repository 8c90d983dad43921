/** Puts people's or a model's words into one line of a reply, as text and never as markup. */
export function inline(text: string, maxChars = 200): string {
  const line = text.replaceAll(/\s+/g, " ").trim();
  const cut = line.length > maxChars ? `${line.slice(0, maxChars).toWellFormed()}…` : line;
  return cut.replaceAll(/[\\`*_[\]<>~|]/g, "\\$&");
}
