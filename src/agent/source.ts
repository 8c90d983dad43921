import type { Place } from "../chat/types.ts";
import type { Viewer } from "../directory/viewer.ts";
import type { Label } from "../ifc/label.ts";
import type { BlobId } from "../store/blobs.ts";
import type { ToolResult } from "./result.ts";

/** What a ref stands for: something that can be read, cited and perhaps attached. */
export interface Source {
  readonly label: Label;
  /** Where a person finds the original. */
  readonly link?: string | undefined;
  /** The thread that it belongs to, which makes its ref a destination. */
  readonly place?: Place | undefined;
  /** Fetches it for attaching. */
  readonly file?: (() => Promise<Attached>) | undefined;
  /** A skill's name and all its files, by path, for running its scripts. */
  readonly skill?: (viewer: Viewer) => Promise<{ name: string; files: ReadonlyMap<string, Uint8Array> }>;
  /** `viewer` is the one that the source was found with, so it may open all that has this label. */
  read(viewer: Viewer, part: Part): Promise<ToolResult>;
}

/** What is wanted of a source. */
export interface Part {
  /** Counted from 1. */
  readonly page: number;
  /** The places that have these words, instead of the text itself. */
  readonly find?: string | undefined;
  /** As the model wrote them. Only what has messages of many days heeds them. */
  readonly since?: string | undefined;
  readonly until?: string | undefined;
  /** Of a text file. */
  readonly encoding?: string | undefined;
  /** Of a file, instead of its text: a page of a PDF or a picture in a document, counted from 1. */
  readonly picture?: number | undefined;
  /** For a brief, which is read unasked: the threads that it has so far. A message adds its own. */
  readonly threadsInBrief?: Set<string> | undefined;
}

export interface Attached {
  readonly name: string;
  readonly blob: BlobId;
}

/** Models copy a ref with the brackets that it has in a header. */
export function bareRef(written: string): string {
  return written.trim().replace(/^\[(.*)\]$/, "$1");
}
