import sharp from "sharp";
import type { Image } from "./document.ts";

/** Providers scale anything larger down, or refuse it. */
const MAX_SIDE_PIXELS = 1568;
/** A larger image becomes a JPEG, because it is sent again with every later step of its run. */
const MAX_PNG_BYTES = 500_000;

/** Every image is encoded anew: a damaged one fails here and not at the provider, and its metadata goes. */
export async function readImage(bytes: Uint8Array): Promise<Image> {
  const size = { width: MAX_SIDE_PIXELS, height: MAX_SIDE_PIXELS, withoutEnlargement: true };
  const image = sharp(bytes, { autoOrient: true }).resize({ ...size, fit: "inside" });

  const png = await image.clone().png().toBuffer();
  if (png.length <= MAX_PNG_BYTES)
    return { kind: "image", mediaType: "image/png", base64: png.toString("base64") };
  const jpeg = await image.flatten({ background: "white" }).jpeg().toBuffer();
  return { kind: "image", mediaType: "image/jpeg", base64: jpeg.toString("base64") };
}
