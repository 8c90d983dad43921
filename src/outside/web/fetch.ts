import { z } from "zod";
import type { Executor, Feature, Origin } from "../../agent/feature.ts";
import type { Run } from "../../agent/run.ts";
import { defineTool } from "../../agent/tool.ts";
import { attempt } from "../../delivery/attempt.ts";
import type { Proposal } from "../../ifc/gate.ts";
import { type Label, OPEN, union } from "../../ifc/label.ts";
import type { SandboxQueues } from "../../sandbox/queues.ts";
import { RequestError } from "../../support/errors.ts";
import { inViewOf, mayUse } from "../credentials/audience.ts";
import { type Credentials, isBoundTo } from "../credentials/credentials.ts";
import type { Answer, Answers } from "../network/answers.ts";
import type { SaveDownload } from "../network/downloads.ts";
import { matchesHost } from "../network/hosts.ts";
import type { Http } from "../network/http.ts";
import { readContent } from "./content.ts";
import { describeVisit, type Permits, parseVisitUrl, type Visit, visitShape } from "./permits.ts";
import { followRedirects } from "./redirects.ts";

interface Fetch extends Visit {
  readonly kind: "web_fetch";
  /** What it unlocks is for its audience. */
  readonly credential: { readonly name: string; readonly label: Label } | undefined;
}

interface Parts {
  readonly http: Http;
  readonly credentials: Credentials;
  readonly permits: Permits;
  readonly answers: Answers;
  readonly saveDownload: SaveDownload;
  readonly queues: SandboxQueues;
}

export function webFetch(parts: Parts): Feature {
  const { credentials, permits, answers } = parts;

  const tool = defineTool({
    name: "web_fetch",
    description:
      "Get a page as Markdown, or a PDF or other file. Copy a URL to the letter from a person's message or a search result: any other may need a release. Cite the URL as a source.",
    schema: z.object({ ...visitShape, credential: z.string().optional().describe("A credential's name") }),
    async run(args, run) {
      const credential = args.credential
        ? await findCredential(run, credentials, args.credential, args.url)
        : undefined;
      const { visit, rule } = await permits.plan(run, args);
      return attempt<Fetch>(run, {
        effect: { kind: "web_fetch", ...visit, credential },
        destination: OPEN,
        rule,
      });
    },
  });

  const executor: Executor<Fetch> = {
    kind: "web_fetch",
    title: ({ credential }) =>
      credential ? `fetch a URL with the credential ${credential.name}` : "fetch a URL",
    content: (effect) => ({ text: describeVisit(effect) }),
    async perform({ effect, proposal }, origin, signal) {
      await permits.keepReleasedHosts(proposal, origin);
      return answers.receive(origin.run, effect.credential?.label ?? OPEN, () =>
        get(parts, proposal, origin, signal),
      );
    },
  };

  return {
    tools: { worker: [tool] },
    executors: [executor],
    async section(run) {
      if (run.kind !== "worker") return undefined;
      const bindings = credentials
        .forWeb(run.workspace.id)
        .map((binding) => ({ binding, label: [binding.audience] }));
      const usable = await inViewOf(run, bindings);
      const lines = usable.map(({ binding }) => `- ${binding.name}: for ${binding.hosts.join(", ")}`);
      return lines.length > 0 ? `Credentials that web_fetch can name:\n${lines.join("\n")}` : undefined;
    },
  };
}

async function findCredential(
  run: Run,
  credentials: Credentials,
  name: string,
  url: string,
): Promise<Fetch["credential"]> {
  const binding = credentials.forWeb(run.workspace.id).find((candidate) => candidate.name === name);
  const label = binding ? [binding.audience] : OPEN;
  if (!binding || !(await mayUse(run, { label }))) {
    throw new RequestError(`There is no credential ${JSON.stringify(name)} that you may use.`);
  }
  if (isBoundTo(parseVisitUrl(url), binding)) return { name, label };
  throw new RequestError(
    `The credential ${name} goes only to ${binding.hosts.join(", ")}. Nothing was sent.`,
  );
}

async function get(
  parts: Parts,
  proposal: Proposal<Fetch>,
  origin: Origin,
  signal: AbortSignal,
): Promise<Answer> {
  const { http, credentials, permits, answers, saveDownload } = parts;
  const { effect, label, release } = proposal;
  // A trusted host's open redirect would carry the model's own words anywhere.
  const holdsNoSecret = effect.isVerbatim || release !== undefined;
  const trusted = permits.trustedHosts(origin, label);
  let { credential } = effect;

  const response = await followRedirects(new URL(effect.url), {
    scrubber: credentials.currentScrubber(),
    mayFollow: (url) => holdsNoSecret || matchesHost(trusted, url),
    send(url) {
      const headers = credential && credentials.headersToward(url, credential.name);
      // Once the chain has left its hosts, a stranger chooses where it goes next.
      if (!headers) credential = undefined;
      return http.send({ url, headers, mayBePrivate: permits.mayBePrivate(url), signal });
    },
  });

  const { document, fileName } = await readContent(response, parts.queues, signal);
  const moved = response.url.href === effect.url ? "" : `, which led to ${response.url.href}`;
  const lines = [`HTTP ${response.status} from ${effect.url}${moved}`];
  // The bytes of a compressed file would not show a credential, but its text does.
  const isClean = document.kind === "image" || !answers.holdsCredential(document.text);
  if (fileName && response.isOk && isClean) {
    const fileLabel = union(label, effect.credential?.label ?? OPEN);
    lines.push(await saveDownload(origin, fileLabel, { name: fileName, bytes: response.bytes }));
  }
  const content = document.kind === "image" ? { images: [document] } : { body: document.text };
  return { header: lines.join("\n"), ...content, isError: !response.isOk };
}
