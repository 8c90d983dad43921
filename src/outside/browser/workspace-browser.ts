import { readFile, stat } from "node:fs/promises";
import type { Download } from "playwright-core";
import type { Labelled, Origin } from "../../agent/feature.ts";
import type { Run } from "../../agent/run.ts";
import type { ToolResult } from "../../agent/tool.ts";
import type { Workspace } from "../../agent/workspace.ts";
import type { Delivery } from "../../delivery/feature.ts";
import { RequestError } from "../../support/errors.ts";
import type { Answers } from "../network/answers.ts";
import type { SaveDownload } from "../network/downloads.ts";
import type { BrowserOptions } from "../options.ts";
import type { Permits } from "../web/permits.ts";
import { type Jars, soleRequester } from "./jars.ts";
import type { BrowserWindow } from "./window.ts";
import type { Windows } from "./windows.ts";

const MAX_DOWNLOAD_MB = 20;

/** What the browser's tools work with in one workspace. */
export interface WorkspaceBrowser {
  readonly workspace: Workspace;
  readonly delivery: Delivery;
  readonly options: BrowserOptions;
  readonly windows: Windows;
  readonly jars: Jars;
  readonly permits: Permits;
  readonly answers: Answers;
  readonly saveDownload: SaveDownload;
}

/** The run's window, if it has one that it may use now. */
export function ownWindow({ windows }: WorkspaceBrowser, origin: Origin): BrowserWindow | undefined {
  const window = windows.of(origin.run);
  if (window?.isHandedOver) {
    throw new RequestError("The window is reserved for a login. Call browser_login to go on waiting for it.");
  }
  return window?.login === undefined || window.login === soleRequester(origin) ? window : undefined;
}

/** The run's window, whose label it has then seen. */
export function seenWindow(browser: WorkspaceBrowser, run: Run): BrowserWindow {
  const window = ownWindow(browser, run.origin);
  if (!window) throw new RequestError("No window is open: idle ones close. Use browser_open.");
  run.see(window.label);
  return window;
}

/** Does something in a window, and answers with the page as it then is. */
export function pageAfter(
  browser: WorkspaceBrowser,
  { window, origin, signal }: { window: BrowserWindow; origin: Origin; signal: AbortSignal },
  work: () => Promise<void>,
): Promise<Labelled & ToolResult> {
  return browser.answers.receive(origin.run, window.label, () =>
    browser.windows.use(origin.run, signal, async () => {
      try {
        await work();
      } catch (error) {
        if (!(error instanceof RequestError)) throw error;
        return { header: error.message, body: refusalsOf(window), isError: true };
      }
      await window.settle();
      await browser.jars.save(window, origin);

      const snapshot = await window.passwords.snapshotOf(window.page);
      const lines = [`The window shows ${window.address}`];
      for (const download of window.downloads.splice(0))
        lines.push(await keep(browser, window, origin, download));
      return { header: lines.join("\n"), body: `${refusalsOf(window)}\n${snapshot}`.trim() };
    }),
  );
}

function refusalsOf(window: BrowserWindow): string {
  return window.passwords.scrub(window.takeRefusals().join("\n"));
}

async function keep(
  browser: WorkspaceBrowser,
  window: BrowserWindow,
  origin: Origin,
  download: Download,
): Promise<string> {
  if (await download.failure()) return "A download failed.";
  const path = await download.path();
  const isTooLarge = (await stat(path)).size > MAX_DOWNLOAD_MB * 2 ** 20;
  const bytes = isTooLarge ? undefined : await readFile(path);
  await download.delete();
  if (!bytes) return `A download was dropped: it is larger than ${MAX_DOWNLOAD_MB} MB.`;
  if (window.passwords.finds(bytes)) return "A download was dropped: it holds a password.";
  const name = window.passwords.scrub(download.suggestedFilename());
  return browser.saveDownload(origin, window.label, { name, bytes });
}
