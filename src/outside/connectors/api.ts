import { z } from "zod";
import { SECOND_MS } from "../../support/clock.ts";
import { RequestError } from "../../support/errors.ts";
import type { Credentials } from "../credentials/credentials.ts";
import { ConnectionError } from "../network/failures.ts";
import type { Http } from "../network/http.ts";
import { type ConnectorOptions, usesStoredToken } from "../options.ts";
import { SignedOut } from "./account.ts";
import type { Connection } from "./connection.ts";
import { ApiToken } from "./stored-token.ts";
import { isRefusal, type Trouble } from "./trouble.ts";

type ApiOptions = Extract<ConnectorOptions, { kind: "api" }>;
type Operation = ApiOptions["tools"][string];

const PARAMETER = /\{(\w+)\}/g;
/** A gateway gives these when the service behind it is away. A 500 is more often the fault of one request. */
const DOWN_STATUSES = [502, 503, 504];

/** Some servers decode a path before they route it, so a value must not be able to leave its segment. */
const segment = z.union([
  z.number(),
  z.string().regex(/^(?!\.{1,2}$)[^/\\]+$/, "It must be one path segment."),
]);
const scalar = z.union([z.string(), z.number(), z.boolean()]);

/** A plain HTTP API, whose tools are the operations that the owner declared. */
export function apiConnection(
  name: string,
  options: ApiOptions,
  { http, credentials, trouble }: { http: Http; credentials: Credentials; trouble: Trouble },
): Connection {
  const operations = new Map(Object.entries(options.tools));
  const token = new ApiToken();
  return {
    tokenState: () => token.state(() => credentials.fillIn(name, options)),

    tools: async () =>
      [...operations].map(([tool, operation]) => ({
        name: tool,
        description: `${operation.method} ${operation.path} ${operation.description}`,
        inputSchema: z.toJSONSchema(schemaOf(operation), { io: "input" }),
      })),

    async call(tool, args, signal) {
      const operation = operations.get(tool);
      if (!operation) throw new RequestError(`${name} has no such tool. See connector_tools.`);
      const parsed = schemaOf(operation).safeParse(args);
      if (!parsed.success) {
        throw new RequestError(`Bad arguments. Nothing was done.\n${z.prettifyError(parsed.error)}`);
      }
      const { path, query, body } = parsed.data;
      const filled = operation.path.replaceAll(PARAMETER, (_, key) => encodeURIComponent(String(path[key])));
      const url = new URL(options.url.replace(/\/$/, "") + filled);
      for (const [key, value] of Object.entries(query)) {
        if (!url.searchParams.has(key)) url.searchParams.set(key, String(value));
      }

      const json = body === undefined ? undefined : JSON.stringify(body);
      const contentType = json === undefined ? undefined : { "content-type": "application/json" };
      const own = credentials.fillIn(name, options);
      const headers = { ...contentType, ...own };
      const timeoutMs = options.timeout_seconds * SECOND_MS;
      const request = { url, method: operation.method, headers, body: json, timeoutMs, signal };
      const response = await http.send({ ...request, mayBePrivate: true }).catch((error: unknown) => {
        if (error instanceof ConnectionError)
          throw new RequestError(trouble.down(error.reason, error.mayHaveArrived));
        if (!(error instanceof RequestError)) throw error;
        throw new RequestError(`${error.message} The call may or may not have happened.`);
      });
      const { status, isOk } = response;
      const answer = { body: response.bytes.toString(), isError: !isOk };
      if (status === 401 && usesStoredToken(options) && token.refused(tool, own)) {
        trouble.refused(status);
        throw new SignedOut();
      }
      if (isRefusal(status)) return { ...answer, header: trouble.refused(status) };
      if (DOWN_STATUSES.includes(status)) return { ...answer, header: trouble.down(`HTTP ${status}`, true) };
      if (isOk) {
        token.accepted(tool, own);
        trouble.clear();
      }
      const note = response.location === undefined ? "" : " A connector follows no redirect.";
      return { ...answer, header: `${name} answered ${status}.${note}` };
    },
  };
}

function schemaOf({ path, method }: Operation) {
  const parameters = Array.from(path.matchAll(PARAMETER), ([, name = ""]) => [name, segment] as const);
  return z.strictObject({
    path: z.strictObject(Object.fromEntries(parameters)).prefault({}),
    query: z.record(z.string(), scalar).default({}),
    body: method === "GET" ? z.never().optional() : z.unknown().optional().describe("Sent as JSON"),
  });
}
