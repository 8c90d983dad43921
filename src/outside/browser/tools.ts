import type { Feature } from "../../agent/feature.ts";
import { actExecutor, actTool } from "./act.ts";
import type { WorkspaceBrowser } from "./workspace-browser.ts";
import { lookTools } from "./look.ts";
import { openExecutor, openTool } from "./open.ts";

export function browserFeature(browser: WorkspaceBrowser): Feature {
  return {
    tools: { worker: [openTool(browser), actTool(browser), ...lookTools(browser)] },
    executors: [openExecutor(browser), actExecutor(browser)],
  };
}
