import { access, constants, readFile, rename, stat, writeFile } from "node:fs/promises";
import { dirname, extname } from "node:path";
import type { Image, Session } from "@understudy/core";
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

async function readBounded(path: string): Promise<Buffer> {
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

/** A missing or empty file starts a conversation. It fails now if the result could not be saved afterwards. */
export async function readSession(path: string): Promise<Session | undefined> {
  try {
    await access(dirname(path), constants.W_OK);
    const text = new TextDecoder().decode(await readBounded(path));
    return text.trim() ? JSON.parse(text) : undefined;
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" && syscall === "stat") return undefined;
    throw invalid(`Cannot use the session file ${path}: ${messageOf(error)}`);
  }
}

export async function writeSession(path: string, session: Session): Promise<void> {
  const draft = `${path}.${crypto.randomUUID()}`;
  await writeFile(draft, `${JSON.stringify(session, null, 2)}\n`, { mode: 0o600, flag: "wx" });
  await rename(draft, path);
}
