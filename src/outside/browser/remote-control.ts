import { z } from "zod";
import { VIEWPORT } from "./chromium.ts";
import type { BrowserWindow } from "./window.ts";

const KEYS = ["Enter", "Tab", "Shift+Tab", "Backspace", "Delete", "Home", "End"] as const;
const ARROWS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"] as const;

const fraction = z.number().min(0).max(1);

export const inputSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("click"), x: fraction, y: fraction }),
  z.object({ kind: z.literal("text"), text: z.string().max(2000) }),
  z.object({ kind: z.literal("key"), key: z.enum([...KEYS, ...ARROWS]) }),
  z.object({ kind: z.literal("scroll"), pixels: z.number().min(-5000).max(5000) }),
]);

export interface RemoteControl {
  frame(): Promise<{ address: string; jpeg: string }>;
  input(input: z.output<typeof inputSchema>): Promise<void>;
}

/** Shows a window to a person, and passes on their clicks and keys. None of it is stored or logged. */
export async function remoteControl(window: BrowserWindow): Promise<RemoteControl> {
  try {
    // The page is loaded anew first, so that the person submits nothing that the model prepared.
    await window.load(window.page.url(), "any");
  } catch {
    // A page that did not load shows its error, and a window that has crashed fails at each frame.
  }
  return {
    async frame() {
      const image = await window.page.screenshot({ type: "jpeg", quality: 70, caret: "initial" });
      return { address: window.address, jpeg: image.toString("base64") };
    },
    async input(input) {
      const { page, passwords } = window;
      const maySubmit = input.kind === "click" || (input.kind === "key" && /Enter|Tab/.test(input.key));
      if (maySubmit) await passwords.remember(page);
      if (input.kind === "click") await page.mouse.click(input.x * VIEWPORT.width, input.y * VIEWPORT.height);
      if (input.kind === "text") await page.keyboard.type(input.text);
      if (input.kind === "key") await page.keyboard.press(input.key);
      if (input.kind === "scroll") await page.mouse.wheel(0, input.pixels);
    },
  };
}
