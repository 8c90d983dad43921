import { z } from "zod";
import { defineTool, type Tool } from "../../agent/tool.ts";
import { RequestError } from "../../support/errors.ts";
import { type WorkspaceBrowser, pageAfter, seenWindow } from "./workspace-browser.ts";
import { loadedFrames } from "./frames.ts";
import { PASSWORD_FIELDS } from "./passwords.ts";

/** Looking sends the site nothing, so these are reads and not effects. */
export function lookTools(browser: WorkspaceBrowser): Tool[] {
  const snapshot = defineTool({
    name: "browser_snapshot",
    description: "Read the page in your window as it is now, with refs for browser_act.",
    schema: z.object({}),
    async run(_, run) {
      const window = seenWindow(browser, run);
      const { origin, signal } = run;
      const { text, isError } = await pageAfter(browser, { window, origin, signal }, async () => {});
      return { text, isError };
    },
  });

  const screenshot = defineTool({
    name: "browser_screenshot",
    description: "See the page in your window as an image, which is also saved as a file.",
    schema: z.object({}),
    async run(_, run) {
      const window = seenWindow(browser, run);
      const bytes = await browser.windows.use(run.id, run.signal, async () => {
        const { page, passwords } = window;
        await passwords.remember(page);
        const texts = await Promise.all(
          loadedFrames(page).map((frame) => frame.locator(":root").innerText()),
        );
        if (texts.some((text) => passwords.finds(text) || browser.answers.holdsCredential(text))) {
          throw new RequestError(
            "The page shows a secret, which cannot be removed from an image. Take a snapshot.",
          );
        }
        const mask = loadedFrames(page).map((frame) => frame.locator(PASSWORD_FIELDS));
        return page.screenshot({ type: "jpeg", quality: 70, mask });
      });
      return {
        text: await browser.answers.saveFile(run.origin, window.label, "screenshot.jpg", bytes),
        images: [{ kind: "image", mediaType: "image/jpeg", base64: bytes.toString("base64") }],
      };
    },
  });

  const close = defineTool({
    name: "browser_close",
    description: "Close your window when you are done with it, so that others can have one.",
    schema: z.object({}),
    async run(_, run) {
      seenWindow(browser, run);
      await browser.windows.close(run.id);
      return { text: "Closed." };
    },
  });

  return [snapshot, screenshot, close];
}
