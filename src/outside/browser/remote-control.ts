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

/** Shows a window to a person, and passes on their clicks and keys. None of it is stored or logged. */
export class RemoteControl {
  readonly #window: BrowserWindow;

  private constructor(window: BrowserWindow) {
    this.#window = window;
  }

  /** The page is loaded anew first, so that the person submits nothing that the model prepared. */
  static async of(window: BrowserWindow): Promise<RemoteControl> {
    try {
      await window.load(window.page.url(), "any");
    } catch {
      // A page that did not load shows its error, and a window that has crashed fails at each frame.
    }
    return new RemoteControl(window);
  }

  async frame(): Promise<{ address: string; jpeg: string }> {
    const image = await this.#window.page.screenshot({ type: "jpeg", quality: 70, caret: "initial" });
    return { address: this.#window.address, jpeg: image.toString("base64") };
  }

  async input(input: z.output<typeof inputSchema>): Promise<void> {
    const { page, passwords } = this.#window;
    const maySubmit = input.kind === "click" || (input.kind === "key" && /Enter|Tab/.test(input.key));
    if (maySubmit) await passwords.remember(page);
    switch (input.kind) {
      case "click":
        return page.mouse.click(input.x * VIEWPORT.width, input.y * VIEWPORT.height);
      case "text":
        return page.keyboard.type(input.text);
      case "key":
        return page.keyboard.press(input.key);
      case "scroll":
        return page.mouse.wheel(0, input.pixels);
    }
  }
}
