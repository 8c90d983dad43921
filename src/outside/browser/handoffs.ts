import { z } from "zod";
import type { Clock } from "../../support/clock.ts";
import { type Random, randomToken } from "../../support/random.ts";
import { VIEWPORT } from "./chromium.ts";
import type { BrowserWindow } from "./window.ts";

/** About 158 bits. */
const TOKEN_CHARS = 32;
const KEYS = ["Enter", "Tab", "Shift+Tab", "Backspace", "Delete", "Home", "End"] as const;
const ARROWS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"] as const;

const fraction = z.number().min(0).max(1);

export const inputSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("click"), x: fraction, y: fraction }),
  z.object({ kind: z.literal("text"), text: z.string().max(2000) }),
  z.object({ kind: z.literal("key"), key: z.enum([...KEYS, ...ARROWS]) }),
  z.object({ kind: z.literal("scroll"), pixels: z.number().min(-5000).max(5000) }),
]);

export type Outcome = "returned" | "declined" | "expired";

export interface Offer {
  /** The run whose window it is. */
  readonly run: string;
  readonly window: BrowserWindow;
  readonly lifetimeMs: number;
  /** Called once. */
  onEnd(outcome: Outcome): Promise<void>;
}

/** A window in a person's hands. Nothing that passes through it is stored or logged. */
export class Handoff {
  readonly #window: BrowserWindow;
  readonly end: (outcome: Outcome) => Promise<void>;

  constructor(window: BrowserWindow, end: Handoff["end"]) {
    this.#window = window;
    this.end = end;
  }

  /** The page is loaded anew, so that the person submits nothing that the model prepared. */
  async begin(): Promise<void> {
    // If it fails, the person sees that in the window.
    await this.#window.load(this.#window.page.url(), "any").catch(() => {});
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

/** The hand-offs of the whole process. A link's token is exchanged, once, for a key that only its opener has. */
export class Handoffs {
  readonly #clock: Clock;
  readonly #random: Random;
  readonly #byToken = new Map<string, { readonly key: string; readonly handoff: Handoff }>();
  readonly #byKey = new Map<string, Handoff>();
  /** How to close each run's hand-off, until it is closed. */
  readonly #closers = new Map<string, () => void>();

  constructor(clock: Clock, random: Random) {
    this.#clock = clock;
    this.#random = random;
  }

  /** It opens nothing until it is given to `offer`. */
  newToken(): string {
    return randomToken(this.#random, TOKEN_CHARS);
  }

  offer(token: string, offer: Offer): void {
    const key = this.newToken();
    const cancelTimer = this.#clock.after(offer.lifetimeMs, () => void handoff.end("expired"));
    const close = (): void => {
      cancelTimer();
      this.#byToken.delete(token);
      this.#byKey.delete(key);
      this.#closers.delete(offer.run);
    };
    const handoff = new Handoff(offer.window, async (outcome) => {
      if (this.#closers.get(offer.run) !== close) return;
      close();
      await offer.onEnd(outcome);
    });
    this.withdraw(offer.run);
    this.#closers.set(offer.run, close);
    this.#byToken.set(token, { key, handoff });
  }

  /** Its link and its key stop working, and `onEnd` is not called. */
  withdraw(run: string): void {
    this.#closers.get(run)?.();
  }

  /** Resolves to the key, unless the token is unknown, used or expired. */
  async claim(token: string): Promise<string | undefined> {
    const offered = this.#byToken.get(token);
    if (!offered) return undefined;
    this.#byToken.delete(token);
    this.#byKey.set(offered.key, offered.handoff);
    await offered.handoff.begin();
    return offered.key;
  }

  held(key: string): Handoff | undefined {
    return this.#byKey.get(key);
  }

  /** Their Workers are told at the next start. */
  stop(): void {
    for (const close of this.#closers.values()) close();
  }
}
