/** What one simulation did and found. */
export class Report {
  readonly failures: string[] = [];
  readonly counts = new Map<string, number>();
  /** All that happened, in order. */
  readonly trace: string[] = [];

  note(line: string) {
    this.trace.push(line);
  }

  fail(failure: string) {
    this.failures.push(failure);
    this.note(`FAILED ${failure}`);
  }

  count(what: string, amount = 1) {
    this.counts.set(what, (this.counts.get(what) ?? 0) + amount);
  }

  /** The events that led to the first failure, each cut to a line. */
  get beforeFailure() {
    const end = this.trace.findIndex((line) => line.startsWith("FAILED")) + 1;
    const lines = this.trace.slice(Math.max(0, end - 25), end);
    return lines.map((line) => line.replaceAll("\n", " ").slice(0, 300)).join("\n");
  }
}

export function addUp(reports: readonly Pick<Report, "counts">[]) {
  const total = new Report();
  for (const { counts } of reports) for (const [what, amount] of counts) total.count(what, amount);
  return total;
}
