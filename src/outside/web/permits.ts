import { z } from "zod";
import type { Origin } from "../../agent/feature.ts";
import type { Run } from "../../agent/run.ts";
import type { Proposal } from "../../ifc/gate.ts";
import { decodeLabel, encodeLabel, type Label, OPEN } from "../../ifc/label.ts";
import { placeKey } from "../../store/entry.ts";
import type { Records } from "../../store/records.ts";
import { DAY_MS, HOUR_MS } from "../../support/clock.ts";
import { RequestError } from "../../support/errors.ts";
import { isPrivateLiteral, PrivateAddressError } from "../network/addresses.ts";
import { isHostPattern, matchesHost, parseWebUrl } from "../network/hosts.ts";
import type { WebOptions } from "../options.ts";
import { peopleInThread, wasWrittenByPerson } from "./written-urls.ts";

const PERMIT_LIFETIME_MS = 30 * DAY_MS;
/** A schedule has no new request, so its budget comes back with time. */
const VISIT_COUNTS_FOR_MS = HOUR_MS;

const host = z.string().refine((name) => isHostPattern(name) && !name.startsWith("*"), "Write example.com.");

/** The arguments of a tool that goes to a URL. */
export const visitShape = {
  url: z.string().max(4000),
  hosts: z
    .array(host)
    .max(10)
    .default([])
    .describe("Hosts to ask for, for the rest of this Task, if one release for each URL would be too many"),
};

/** The part of an effect that goes to a URL. */
export interface Visit {
  readonly url: string;
  /** A release of the visit releases these too. */
  readonly hosts: readonly string[];
  /** A person wrote the URL or a search returned it, so it holds no word of the model's. */
  readonly isVerbatim: boolean;
}

/** The rules of the web for one workspace: which visits the gate is to trust, and which hosts can be private. */
export class Permits {
  readonly #records: Records;
  readonly #options: WebOptions;

  constructor(records: Records, options: WebOptions) {
    this.#records = records;
    this.#options = options;
  }

  /** Looks up no name: that alone would tell a name server what the model wrote. */
  async plan(
    run: Run,
    args: { readonly url: string; readonly hosts: readonly string[] },
  ): Promise<{ visit: Visit; rule: "trusted" | "confirm" }> {
    const url = parseVisitUrl(args.url);
    if (isPrivateLiteral(url) && !this.mayBePrivate(url)) throw new PrivateAddressError();

    const isVerbatim = this.#wasFound(run.origin, url) || (await wasWrittenByPerson(run, url));
    const trusted = this.trustedHosts(run.origin, run.label);
    // Parsed, so that an approver sees look-alike letters in their encoded form.
    const asked = args.hosts.map((name) => new URL(`http://${name}`));
    const hosts = asked.filter((other) => !matchesHost(trusted, other)).map((other) => other.host);
    const isAllowed =
      hosts.length === 0 && (matchesHost(trusted, url) || (isVerbatim && (await this.#spendVisit(run))));
    return { visit: { url: url.href, hosts, isVerbatim }, rule: isAllowed ? "trusted" : "confirm" };
  }

  /** Those that the owner listed, and those released for this Task while it had seen all that `label` covers. */
  trustedHosts(origin: Origin, label: Label): string[] {
    const released = this.#records.store
      .all(this.#permits(origin, "host").select(["value", "label"]))
      .filter((row) => label.every((audience) => decodeLabel(row.label).includes(audience)));
    return [...this.#options.hosts, ...released.map((row) => row.value)];
  }

  mayBePrivate(url: URL): boolean {
    return matchesHost([...this.#options.hosts, ...this.#options.private_hosts], url);
  }

  /** Call when an admitted visit is performed. */
  async keepReleasedHosts(
    { effect, release, label }: Proposal<Visit & { kind: string }>,
    origin: Origin,
  ): Promise<void> {
    if (release) await this.#keep(origin, "host", effect.hosts, label);
  }

  keepFoundUrls(origin: Origin, urls: readonly string[]): Promise<void> {
    return this.#keep(origin, "url", urls, OPEN);
  }

  #wasFound(origin: Origin, url: URL): boolean {
    const query = this.#permits(origin, "url").select("value").where("value", "=", url.href);
    return this.#records.store.get(query) !== undefined;
  }

  #permits(origin: Origin, kind: "url" | "host") {
    const { store, id } = this.#records;
    return store.db
      .selectFrom("web_permits")
      .where("workspace", "=", id)
      .where("task", "=", taskOf(origin))
      .where("kind", "=", kind);
  }

  #keep(origin: Origin, kind: "url" | "host", values: readonly string[], label: Label): Promise<void> {
    const { store, id, clock } = this.#records;
    const row = { workspace: id, task: taskOf(origin), kind, label: encodeLabel(label), at_ms: clock.now() };
    return store.commit(() => {
      store.run(store.db.deleteFrom("web_permits").where("at_ms", "<", row.at_ms - PERMIT_LIFETIME_MS));
      for (const value of values) store.run(store.db.replaceInto("web_permits").values({ ...row, value }));
    });
  }

  /** The choice among URLs can spell a message. All the Tasks of a request share one budget for it. */
  #spendVisit(run: Run): Promise<boolean> {
    const { store, id, clock } = this.#records;
    const request = `${placeKey(run.place)}/${peopleInThread(run).at(-1)?.id}`;
    const visits = store.db
      .selectFrom("web_visits")
      .select("at_ms")
      .where("workspace", "=", id)
      .where("request", "=", request);

    return store.commit(() => {
      store.run(store.db.deleteFrom("web_visits").where("at_ms", "<", clock.now() - VISIT_COUNTS_FOR_MS));
      if (store.all(visits).length >= this.#options.url_budget) return false;
      store.run(store.db.insertInto("web_visits").values({ workspace: id, request, at_ms: clock.now() }));
      return true;
    });
  }
}

export function parseVisitUrl(text: string): URL {
  const url = parseWebUrl(text);
  if (!url) throw new RequestError("Give a whole http or https URL, with no name or password in it.");
  return url;
}

function taskOf({ task, run }: Origin): string {
  return task ?? run;
}

/** What an approver is shown. */
export function describeVisit({ url, hosts }: Visit): string {
  if (hosts.length === 0) return url;
  return `${url}\n\nAnd for the rest of this Task, anything that it has seen so far may go to: ${hosts.join(", ")}`;
}
