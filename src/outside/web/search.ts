import { z } from "zod";
import type { Executor, Feature } from "../../agent/feature.ts";
import { quote } from "../../agent/render.ts";
import { defineTool } from "../../agent/tool.ts";
import type { Effects } from "../../delivery/effects.ts";
import { OPEN } from "../../ifc/label.ts";
import { RequestError } from "../../support/errors.ts";
import type { Credentials } from "../credentials/credentials.ts";
import { parseWebUrl } from "../network/hosts.ts";
import type { Http } from "../network/http.ts";
import type { SearchOptions } from "../options.ts";
import { type Search, searchIntent } from "../policy.ts";
import type { Permits } from "./permits.ts";

const MAX_HITS = 10;
const MAX_EXCERPT_CHARS = 600;

const hit = z.object({
  url: z.string(),
  title: z.string().nullish(),
  /** Brave's excerpt. */
  description: z.string().nullish(),
  /** SearXNG's excerpt. */
  content: z.string().nullish(),
});
const hits = z.object({ results: z.array(hit) });

const PROVIDERS = {
  brave: {
    parameters: { count: String(MAX_HITS), text_decorations: "false" },
    answer: z.object({ web: hits.optional() }).transform(({ web }) => web ?? { results: [] }),
    advice: "The owner should check the key and its quota.",
  },
  searxng: {
    parameters: { format: "json" },
    answer: hits,
    advice: "The owner should check the url, and that search.formats in SearXNG's settings has json.",
  },
};

interface Needs {
  readonly effects: Effects;
  readonly http: Http;
  readonly credentials: Credentials;
  readonly permits: Permits;
  /** Used where the options name no credential. */
  readonly braveKey: string | undefined;
}

export function webSearch(options: SearchOptions, needs: Needs): Feature {
  const tool = defineTool({
    name: "web_search",
    description: "Search the web. The URLs that it returns can be fetched and cited.",
    schema: z.object({ query: z.string().trim().min(1).max(400) }),
    run: ({ query }, run) => needs.effects.attempt(run, executor, searchIntent(query)),
  });

  const executor: Executor<Search> = {
    kind: "web_search",
    title: () => "search the web",
    content: ({ query }) => ({ text: query }),
    async perform({ effect }, origin, signal) {
      const results = await search(options, needs, effect.query, signal);
      const found = results.flatMap(({ url, title, description, content }) => {
        const href = parseWebUrl(url)?.href;
        const excerpt = `${title ?? ""}\n${description ?? content ?? ""}`.slice(0, MAX_EXCERPT_CHARS);
        return href ? [{ url: href, excerpt: excerpt.toWellFormed() }] : [];
      });
      const urls = found.map(({ url }) => url);
      await needs.permits.keepFoundUrls(origin, urls);
      const text = found.map(({ url, excerpt }) => `${url}\n${quote(excerpt)}`).join("\n\n");
      return { text: text || "Nothing was found.", label: OPEN };
    },
  };
  return { tools: { worker: [tool] }, executors: [executor] };
}

async function search(
  options: SearchOptions,
  { http, credentials, braveKey }: Needs,
  query: string,
  signal: AbortSignal,
): Promise<z.output<typeof hit>[]> {
  const { parameters, answer, advice } = PROVIDERS[options.provider];
  const url = new URL(options.url);
  for (const [name, value] of Object.entries({ ...parameters, q: query })) url.searchParams.set(name, value);
  const headers = { accept: "application/json", ...keyHeader(options, { credentials, braveKey }) };

  const response = await http.send({ url, headers, mayBePrivate: true, signal });
  if (!response.isOk) throw new RequestError(`The search provider answered ${response.status}. ${advice}`);
  const json = credentials.currentScrubber().scrub(response.bytes.toString());
  try {
    return answer.parse(JSON.parse(json)).results.slice(0, MAX_HITS);
  } catch {
    throw new RequestError(`The search provider's answer could not be read. ${advice}`);
  }
}

/** Throws if there is no key. */
export function keyHeader(
  options: SearchOptions,
  { credentials, braveKey }: Pick<Needs, "credentials" | "braveKey">,
): Record<string, string> {
  if (options.provider !== "brave") return {};
  const key = options.credential ? credentials.valueFor("web_search", options.credential) : braveKey;
  if (!key) throw new RequestError("Web search has no key. The owner can set BRAVE_API_KEY.");
  credentials.scrubber.add(key);
  return { "x-subscription-token": key };
}
