import { z } from "zod";
import type { Executor, Feature } from "../../agent/feature.ts";
import type { Run } from "../../agent/run.ts";
import { defineTool, type Tool } from "../../agent/tool.ts";
import { attempt, type Draft } from "../../delivery/attempt.ts";
import { type Label, OPEN } from "../../ifc/label.ts";
import { RequestError } from "../../support/errors.ts";
import { inViewOf, mayUse, usableBy } from "../credentials/audience.ts";
import type { Answers } from "../network/answers.ts";
import type { ConnectorOptions } from "../options.ts";
import type { Connection, ConnectorTool } from "./connection.ts";

/** An approver must be able to read all of it. */
const MAX_ARGUMENT_CHARS = 20_000;

export interface Connector {
  readonly name: string;
  /** Its audience. Even its name is for them alone. */
  readonly label: Label;
  readonly options: ConnectorOptions;
  readonly connection: Connection;
}

interface Call {
  readonly kind: "connector";
  readonly connector: string;
  readonly tool: string;
  readonly arguments: Record<string, unknown>;
}

/** Two tools serve every connector, so that all Workers have the same tools and none learns of a hidden one. */
export function connectorsFeature(connectors: readonly Connector[], answers: Answers): Feature {
  const executor: Executor<Call> = {
    kind: "connector",
    title: ({ connector }) => `call the connector ${connector}`,
    content: (call) => ({ text: `${call.tool} ${JSON.stringify(call.arguments, null, 2)}` }),
    async perform({ effect }, origin, signal) {
      const connector = connectors.find(({ name }) => name === effect.connector);
      if (!connector) throw new RequestError("That connector has been removed, so nothing was done.");
      return answers.receive(origin.run, connector.label, () =>
        connector.connection.call(effect.tool, effect.arguments, signal),
      );
    },
  };

  return {
    tools: { worker: [listTool(connectors, answers), callTool(connectors)] },
    executors: [executor],
    start() {
      for (const { connection } of connectors) connection.start?.();
    },
    async section(run) {
      if (run.kind === "triage") return undefined;
      const usable = await inViewOf(run, connectors);
      return usable.length > 0 ? `Connectors that a Task can use:\n${catalogue(usable)}` : undefined;
    },
  };
}

function listTool(connectors: readonly Connector[], answers: Answers): Tool {
  return defineTool({
    name: "connector_tools",
    description: "List a connector's tools and their arguments. Without a connector, list the connectors.",
    schema: z.object({
      connector: z.string().optional(),
      scope: z
        .enum(["here", "requester"])
        .optional()
        .describe('"requester": also those that not everyone here has'),
    }),
    async run({ connector: name, scope }, run) {
      if (name === undefined) {
        return { text: catalogue(await usableBy(run, connectors, scope)) || "There are no connectors." };
      }
      const { label, options, connection } = await findConnector(run, connectors, name);
      const { text, isError } = await answers.receive(run.id, label, async () => {
        const tools = await connection.tools(run.signal);
        return {
          header: `The tools of ${name}:`,
          body: tools.map((tool) => describe(tool, options)).join("\n\n"),
        };
      });
      return { text, isError };
    },
  });
}

function callTool(connectors: readonly Connector[]): Tool {
  return defineTool({
    name: "connector_call",
    description: "Call a tool of a connector. One that changes something may need a release.",
    isUnrepeatable: true,
    schema: z.object({
      connector: z.string(),
      tool: z.string().regex(/^[\w./-]{1,128}$/),
      arguments: z.record(z.string(), z.unknown()).default({}),
    }),
    async run(call, run) {
      if (JSON.stringify(call.arguments).length > MAX_ARGUMENT_CHARS) {
        throw new RequestError(`The arguments are over ${MAX_ARGUMENT_CHARS} characters. Nothing was done.`);
      }
      const connector = await findConnector(run, connectors, call.connector);
      return attempt<Call>(run, { effect: { kind: "connector", ...call }, ...ruleFor(connector, call.tool) });
    },
  });
}

/** Only the owner's word counts. What a server says of its own tools does not. */
function ruleFor({ options, label }: Connector, tool: string): Omit<Draft<Call>, "effect"> {
  if (options.read_only.includes(tool)) return { destination: OPEN, rule: "trusted" };
  if (options.unconfirmed.includes(tool)) return { destination: label };
  return { destination: OPEN, rule: "confirm" };
}

async function findConnector(run: Run, connectors: readonly Connector[], name: string): Promise<Connector> {
  const connector = connectors.find((candidate) => candidate.name === name);
  if (connector && (await mayUse(run, connector))) return connector;
  throw new RequestError(`There is no connector ${JSON.stringify(name)} that you may use.`);
}

function catalogue(connectors: readonly Connector[]): string {
  return connectors.map(({ name, options }) => `- ${name}: ${options.description}`).join("\n");
}

function describe({ name, description = "", inputSchema }: ConnectorTool, options: ConnectorOptions): string {
  const isFree = options.read_only.includes(name) || options.unconfirmed.includes(name);
  const schema = JSON.stringify({ ...inputSchema, $schema: undefined });
  return `${name}${isFree ? "" : " (needs a release)"}: ${description}\n${schema}`;
}
