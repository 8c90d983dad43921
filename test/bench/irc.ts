import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export interface Line {
  readonly author: string;
  readonly text: string;
}

/** Reads IRC logs (*.raw.txt, lines of "[12:18] <nick> text"). One is kept out of the history, and gives the questions. */
export function readIrc(folder: string) {
  const [unseen = [], ...logs] = readdirSync(folder)
    .filter((name) => name.endsWith(".raw.txt"))
    .map((name) => linesOf(readFileSync(join(folder, name), "utf8")));
  const history = logs.flat();
  return {
    /** The history repeats without end. */
    line: (index: number) => history[index % history.length]!,
    question(index: number, lineCount: number) {
      const lines = unseen.slice(index * 3, index * 3 + lineCount);
      return lines.map((line) => line.text).join(" ");
    },
  };
}

export type Irc = ReturnType<typeof readIrc>;

function linesOf(log: string): Line[] {
  const matches = log.matchAll(/^\[.{5}\] <(.+?)> (.+)$/gm);
  return Array.from(matches, ([, author = "", text = ""]) => ({ author, text }));
}
