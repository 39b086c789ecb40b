import { readFile, stat } from "node:fs/promises";
import { extname } from "node:path";
import type { Image } from "@understudy/core";
import { messageOf } from "@understudy/core/internal";
import { invalid } from "../invocation.ts";

const MAX_FILE_BYTES = 32 * 2 ** 20;
const MEDIA_TYPES: Readonly<Record<string, string>> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
};

export async function readBounded(path: string): Promise<Buffer> {
  const stats = await stat(path);
  if (!stats.isFile() || stats.size > MAX_FILE_BYTES) throw new Error("it is not a file of at most 32 MiB");
  return readFile(path);
}

export async function readImage(path: string): Promise<Image> {
  const mediaType = MEDIA_TYPES[extname(path).toLowerCase()];
  if (!mediaType) throw invalid(`The image ${path} must end in one of ${Object.keys(MEDIA_TYPES).join(", ")}.`);
  const data = await readBounded(path).catch((error: unknown) => {
    throw invalid(`Cannot read the image ${path}: ${messageOf(error)}`);
  });
  return { data, mediaType };
}
