import type { Frame, Page } from "playwright-core";

/** A frame that waits for its server, or for an HTTP password, has no document yet. Asking it anything waits for ever. */
export function loadedFrames(page: Page): Frame[] {
  return page.frames().filter((frame) => frame.url() !== "");
}
