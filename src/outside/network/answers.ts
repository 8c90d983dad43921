import { LRUCache } from "lru-cache";
import { z } from "zod";
import { pageOf } from "../../agent/paging.ts";
import { quote } from "../../agent/render.ts";
import type { ToolResult } from "../../agent/result.ts";
import type { Origin } from "../../agent/run-state.ts";
import { defineTool, type Tool } from "../../agent/tool.ts";
import { plainName } from "../../directory/names.ts";
import type { Files } from "../../files/files.ts";
import type { Label, Labelled } from "../../ifc/label.ts";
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
  readonly #files: Files;
  /** An answer that is longer than the limit is kept too, alone. */
  readonly #kept = new LRUCache<string, Labelled & { readonly run: string }>({
    maxSize: MAX_KEPT_CHARS,
    sizeCalculation: ({ text }) => Math.min(text.length, MAX_KEPT_CHARS),
  });

  readonly tool: Tool = defineTool({
    name: "read_more",
    description: "Read another page of a long answer from the web, a connector or the browser.",
    schema: z.object({ answer: z.string(), page: z.int().min(1) }),
    run: async ({ answer, page }, run) => {
      const kept = this.#kept.get(answer);
      if (kept?.run !== run.id) throw new RequestError("That answer is no longer kept.");
      run.see(kept.label);
      const { text, footer } = pageOf(kept.text, page);
      return { text: quote(text) + footer };
    },
  });

  constructor(credentials: Credentials, random: Random, files: Files) {
    this.#credentials = credentials;
    this.#random = random;
    this.#files = files;
  }

  /** A `RequestError` becomes an answer too, since it may quote the outside. */
  async receive(run: string, label: Label, call: () => Promise<Answer>): Promise<Labelled & ToolResult> {
    const { header, body, images, isError } = await call().catch(asAnswer);
    const scrubber = this.#credentials.currentScrubber();
    const lines = [scrubber.scrub(header)];
    if (body) {
      const whole = scrubber.scrub(body);
      const { text, footer } = pageOf(whole, 1);
      lines.push(quote(text) + footer);
      if (footer) {
        const id = randomToken(this.#random, 10);
        this.#kept.set(id, { run, text: whole, label });
        lines.push(`For the rest, call read_more with answer "${id}".`);
      }
    }
    const shown = images?.filter((image) => !scrubber.finds(Buffer.from(image.base64, "base64")));
    return { text: lines.join("\n"), images: shown, isError, label };
  }

  /** For what cannot be scrubbed, such as a file or an image. */
  holdsCredential(content: string | Uint8Array): boolean {
    return this.#credentials.currentScrubber().finds(content);
  }

  /** Keeps a file for a Task. Resolves to a line that gives its ref, or says why it has none. */
  async saveFile({ task }: Origin, label: Label, name: string, bytes: Uint8Array): Promise<string> {
    if (this.holdsCredential(bytes) || this.holdsCredential(name)) {
      return "The file was not saved: it holds a credential.";
    }
    return `Saved ${JSON.stringify(plainName(name))} as ${await this.#files.addBytes(task, label, name, bytes)}.`;
  }
}

function asAnswer(error: unknown): Answer {
  if (error instanceof RequestError) return { header: error.message, isError: true };
  throw error;
}
