import type { ToolMessage } from "./model.ts";

/**
 * How a tool ends its run. After `answered` or `silent`, the other calls of the same step are still made, and
 * an error in any of them lets the run go on. Every other ending takes effect at once.
 */
export type Ending =
  | { readonly kind: "answered" | "silent" | "withdrawn" | "finished" }
  /** For a person. The run holds no slot meanwhile, and news in its inbox wakes a Worker. */
  | { readonly kind: "waiting"; readonly for: "question" | "release" | "login" };

export interface ToolResult extends Pick<ToolMessage, "text" | "isError" | "images"> {
  readonly end?: Ending | undefined;
  /** It shows a change that the step was written without, so the step's later calls are not made. */
  readonly isHeld?: boolean;
}
