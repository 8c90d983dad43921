/** What a host's `recallUnder` gives, for a host that keeps its values in a Map. */
export function valuesUnder(memory: Map<string, string>, prefix: string) {
  const under = [...memory].filter(([key]) => key.startsWith(prefix));
  return new Map(under.map(([key, value]) => [key.slice(prefix.length), value]));
}
