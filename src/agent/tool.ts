import { z } from "zod";
import { RequestError } from "../support/errors.ts";
import type { ToolMessage, ToolSpec } from "./model.ts";
import type { Run } from "./run.ts";

/**
 * How a tool ends its run. After `answered` or `silent`, the other calls of the same step are still made, and
 * an error in any of them lets the run go on. Every other ending takes effect at once.
 */
export type Ending =
  | { readonly kind: "answered" | "silent" | "withdrawn" | "finished" }
  /** For a person. The run holds no slot meanwhile; `Runs.notify` wakes a Worker. */
  | { readonly kind: "waiting"; readonly for: "question" | "release" | "login" };

export interface ToolResult extends Pick<ToolMessage, "text" | "isError" | "images"> {
  readonly end?: Ending | undefined;
  /** It shows a change that the step was written without, so the step's later calls are not made. */
  readonly isHeld?: boolean;
}

export interface Tool extends ToolSpec {
  /** It can change something that no transaction covers, so after a crash it is not made again. */
  readonly isUnrepeatable: boolean;
  call(json: string, run: Run): Promise<ToolResult>;
}

export interface ToolDefinition<Args> {
  readonly name: string;
  readonly description: string;
  readonly schema: z.ZodType<Args>;
  readonly isUnrepeatable?: boolean;
  /**
   * Pass whatever it reads through `run.see`, and make its writes last, in one `run.commit`. A `RequestError`
   * goes back to the model.
   */
  run(args: Args, run: Run): Promise<ToolResult>;
}

export function defineTool<Args>(definition: ToolDefinition<Args>): Tool {
  const { name, description, schema } = definition;
  const { $schema: _, ...jsonSchema } = z.toJSONSchema(schema, { io: "input" });
  return {
    name,
    description,
    jsonSchema,
    isUnrepeatable: definition.isUnrepeatable ?? false,
    call: async (json, run) => definition.run(parseArguments(json, schema), run),
  };
}

function parseArguments<Args>(json: string, schema: z.ZodType<Args>): Args {
  let value: unknown;
  try {
    // Models write null for an optional argument that they leave out.
    value = Object.fromEntries(
      Object.entries(JSON.parse(json.trim() || "{}")).filter(([, arg]) => arg !== null),
    );
  } catch {
    throw new RequestError("The arguments are not a JSON object. Nothing was done. Make the call again.");
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new RequestError(`Bad arguments. Nothing was done.\n${z.prettifyError(parsed.error)}`);
}
