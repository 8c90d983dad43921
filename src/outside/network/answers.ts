import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Labelled } from "../../agent/feature.ts";
import { pageOf } from "../../agent/paging.ts";
import { quote } from "../../agent/render.ts";
import type { Run } from "../../agent/run.ts";
import { defineTool, type Tool, type ToolResult } from "../../agent/tool.ts";
import type { Label } from "../../ifc/label.ts";
import { RequestError } from "../../support/errors.ts";
import { type Random, randomToken } from "../../support/random.ts";
import type { Credentials } from "../credentials/credentials.ts";

const MAX_KEPT_CHARS = 10_000_000;

/** What came back from the outside. */
export interface Answer extends Pick<ToolResult, "isError" | "images"> {
  /** One line, written by code. */
  readonly header: string;
  /** The outside's own words. */
  readonly body?: string;
}

/**
 * The one way from the outside into a prompt: scrubbed, quoted, labelled and paged. Long answers are kept in
 * memory, so that reading on does not repeat a call.
 */
export class Answers {
  readonly #credentials: Credentials;
  readonly #random: Random;
  readonly #kept = new LRUCache<string, Labelled & { readonly run: string }>({
    maxSize: MAX_KEPT_CHARS,
    // An answer that is larger than the whole cache is still kept, alone.
    sizeCalculation: ({ text }) => Math.min(text.length, MAX_KEPT_CHARS),
  });

  readonly tool: Tool = defineTool({
    name: "read_more",
    description: "Read another page of a long answer from the web, a connector or the browser.",
    schema: z.object({ answer: z.string(), page: z.int().min(1) }),
    run: async ({ answer, page }, run) => this.#readMore(run, answer, page),
  });

  constructor(credentials: Credentials, random: Random) {
    this.#credentials = credentials;
    this.#random = random;
  }

  /**
   * Makes the call and prepares its answer. A `RequestError` is treated as an answer too, since it may quote the
   * outside.
   */
  async receive(run: string, label: Label, call: () => Promise<Answer>): Promise<Labelled & ToolResult> {
    const { header, body, images, isError } = await call().catch(asAnswer);
    const scrubber = this.#credentials.currentScrubber();
    const lines = [scrubber.scrub(header)];
    if (body) {
      const whole = scrubber.scrub(body);
      const { text, footer } = pageOf(whole, 1);
      lines.push(quote(text) + footer);
      if (footer) lines.push(`For the rest, call read_more with answer "${this.#keep(run, whole, label)}".`);
    }
    const shown = images?.filter((image) => !scrubber.finds(Buffer.from(image.base64, "base64")));
    return { text: lines.join("\n"), images: shown, isError, label };
  }

  /** For what cannot be scrubbed, such as a file or an image. */
  holdsCredential(content: string | Uint8Array): boolean {
    return this.#credentials.currentScrubber().finds(content);
  }

  #keep(run: string, text: string, label: Label): string {
    const id = randomToken(this.#random, 10);
    this.#kept.set(id, { run, text, label });
    return id;
  }

  #readMore(run: Run, id: string, page: number): ToolResult {
    const kept = this.#kept.get(id);
    if (kept?.run !== run.id) throw new RequestError("That answer is no longer kept.");
    run.see(kept.label);
    const { text, footer } = pageOf(kept.text, page);
    return { text: quote(text) + footer };
  }
}

function asAnswer(error: unknown): Answer {
  if (error instanceof RequestError) return { header: error.message, isError: true };
  throw error;
}
