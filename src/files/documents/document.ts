import { z } from "zod";

export interface Upload {
  readonly name: string;
  /** What the sender claimed, if anything. It counts only where the bytes do not tell the format. */
  readonly mediaType: string;
  readonly bytes: Uint8Array;
}

export interface ParsedText {
  /** `plain` was text already, `prose` was drawn from a PDF or Word file, and `table` is CSV. */
  readonly kind: "plain" | "prose" | "table";
  /** One for each sheet of a workbook, and otherwise just one, with no title. */
  readonly parts: readonly { readonly title?: string | undefined; readonly text: string }[];
  /** What was rewritten, left out or in doubt. They hold words from the file, so quote them too. */
  readonly notes: readonly string[];
}

export interface Image {
  readonly kind: "image";
  readonly mediaType: string;
  readonly base64: string;
}

export type Parsed = ParsedText | Image;

export const parsedSchema: z.ZodType<Parsed> = z.union([
  z.object({
    kind: z.enum(["plain", "prose", "table"]),
    parts: z.array(z.object({ title: z.string().optional(), text: z.string() })),
    notes: z.array(z.string()),
  }),
  z.object({ kind: z.literal("image"), mediaType: z.enum(["image/png", "image/jpeg"]), base64: z.base64() }),
]);

/** A value from a file, short enough for a note. */
export function cited(value: string): string {
  return JSON.stringify(value.length > 200 ? `${value.slice(0, 200).toWellFormed()}…` : value);
}
