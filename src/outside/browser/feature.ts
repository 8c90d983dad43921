import type { Feature } from "../../agent/feature.ts";
import { actExecutor, actTool } from "./act.ts";
import type { Desk } from "./desk.ts";
import { lookTools } from "./look.ts";
import { openExecutor, openTool } from "./open.ts";

export function browserFeature(desk: Desk): Feature {
  return {
    tools: { worker: [openTool(desk), actTool(desk), ...lookTools(desk)] },
    executors: [openExecutor(desk), actExecutor(desk)],
  };
}
