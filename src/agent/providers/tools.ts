import type { LanguageModelV4FunctionTool } from "@ai-sdk/provider";
import type { ToolSpec } from "../model.ts";

const portableSchemas = new WeakMap<object, object>();

/**
 * One keyword that a server cannot read fails the whole request: `propertyNames` on Gemini's OpenAI-style
 * endpoint, a `pattern` in JavaScript's dialect, a `format` of zod's own. Each tool checks its arguments itself.
 */
export function toTool({ name, description, jsonSchema }: ToolSpec): LanguageModelV4FunctionTool {
  const inputSchema: object =
    portableSchemas.get(jsonSchema) ?? JSON.parse(JSON.stringify(jsonSchema, ifPortable));
  portableSchemas.set(jsonSchema, inputSchema);
  return { type: "function", name, description, inputSchema };
}

/** Drops those keywords. An argument that happens to be named `pattern` or `format` is an object, and stays. */
function ifPortable(key: string, value: unknown): unknown {
  const isStringRule = (key === "pattern" || key === "format") && typeof value === "string";
  return isStringRule || key === "propertyNames" ? undefined : value;
}
