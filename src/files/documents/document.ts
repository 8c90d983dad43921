import { z } from "zod";

export interface Upload {
  readonly name: string;
  /** What the sender claimed, if anything. It counts only where the bytes do not tell the format. */
  readonly mediaType: string;
  readonly bytes: Uint8Array;
}

const textSchema = z.object({
  /** `plain` was text already, `prose` was drawn from a PDF or Word file, and `table` is CSV. */
  kind: z.enum(["plain", "prose", "table"]),
  /** One for each sheet of a workbook, and otherwise just one, with no title. */
  parts: z.array(z.object({ title: z.string().optional(), text: z.string() })),
  /** What was rewritten, left out or in doubt. They hold words from the file, so quote them too. */
  notes: z.array(z.string()),
});
const imageSchema = z.object({
  kind: z.literal("image"),
  mediaType: z.enum(["image/png", "image/jpeg"]),
  base64: z.base64(),
});

export type ParsedText = z.output<typeof textSchema>;
export type Image = z.output<typeof imageSchema>;
export type Parsed = ParsedText | Image;

export const parsedSchema: z.ZodType<Parsed> = z.union([textSchema, imageSchema]);

export function countChars(parsed: Parsed): number {
  if (parsed.kind === "image") return parsed.base64.length;
  return parsed.parts.reduce((sum, { text }) => sum + text.length, 0);
}

/** A value from a file, short enough for a note. */
export function cited(value: string): string {
  return JSON.stringify(value.length > 200 ? `${value.slice(0, 200).toWellFormed()}…` : value);
}
