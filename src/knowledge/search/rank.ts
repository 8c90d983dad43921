import type { PersonId } from "../../ifc/readers.ts";
import { dayOf, isMemory, type Key } from "./keys.ts";
import type { Match } from "./matches.ts";
import type { Passage } from "./passages.ts";
import type { Question } from "./question.ts";
import { TIME_WORDS } from "./vocabulary.ts";
import { termsOf, wordsOf } from "./words.ts";

export const W = {
  b1: 0.35,
  b2: 0.25,
  b3: 0.1,
  a1: 0.25,
  a2: 0.15,
  a3: 0.05,
  ask: 0.7,
  k: 1.0,
  name: 0.1,
  author: 1.7,
  period: 2.5,
  after: 7,
  when: 1.4,
  len: 0.1,
  day: 0.15,
  q: 0.9,
  pow: 1,
  first: 1,
};

export function favourOf(key: Key, { period }: Question): number {
  if (isMemory(key)) return 1.5;
  const day = dayOf(key);
  return period && day >= period.firstDay && day <= period.lastDay + W.after ? W.period : 1;
}

export function rank(
  passages: readonly Passage[],
  matches: readonly Match[],
  question: Question,
  namesOf: (p: PersonId) => string,
): Key[] {
  const common = matches.filter((m) => m.isCommon);
  const named = new Set<PersonId>();
  const nameTerms = new Set<string>();
  for (const author of new Set(passages.map((p) => p.author))) {
    for (const word of wordsOf(namesOf(author))) {
      const term = question.keywords.get(word);
      if (term === undefined) continue;
      named.add(author);
      nameTerms.add(term);
    }
  }
  const near: Record<number, number> = { [-1]: W.b1, [-2]: W.b2, [-3]: W.b3, 1: W.a1, 2: W.a2, 3: W.a3 };
  const days = Map.groupBy(passages, (p) => `${p.conversation} ${dayOf(p.key)}`);
  const scored = [];
  for (const day of days.values()) {
    const inDay = matches.map((m) => day.some((p) => m.keys.has(p.key)));
    for (const p of day) {
      let score = 0;
      for (const [i, m] of matches.entries()) {
        let f = m.keys.has(p.key) ? 1 : 0;
        for (const [d, o] of p.around)
          if (m.keys.has(o.key)) f += d === -1 && o.text.includes("?") ? W.ask : (near[d] ?? 0);
        if (inDay[i]) f += W.day;
        score += (m.weight ** W.pow * (nameTerms.has(m.term) ? W.name : 1) * f) / (f + W.k);
      }
      score *= favourOf(p.key, question);
      if (named.has(p.author)) score *= W.author;
      if (question.asksWhen && TIME_WORDS.test(p.text)) score *= W.when;
      if (p.text.trimEnd().endsWith("?")) score *= W.q;
      if (!p.around.has(-1)) score *= W.first;
      score *= Math.min(p.text.length + 1, 300) ** W.len;
      scored.push({ key: p.key, score });
    }
  }
  return scored.sort((a, b) => b.score - a.score || b.key - a.key).map((s) => s.key);
}
