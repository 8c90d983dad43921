/** The first word as people type it: in any case, in quotes or backticks, with a full stop after it. */
export function firstWord(args: string): { word: string; rest: string } {
  const [, word = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(args.trim()) ?? [];
  return { word: word.replaceAll(/^[`'"“‘*_]+|[`'"”’*_.,!?:]+$/g, "").toLowerCase(), rest };
}
