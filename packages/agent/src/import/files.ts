import { createReadStream } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { type Fields, isRecord, parseJson } from "@understudy/core/internal";

/** Only a row that holds a picture or a dump is longer. */
const MAX_ROW_CHARACTERS = 8 * 2 ** 20;

/** None if the folder is missing or cannot be listed. */
export async function pathsIn(folder: string, { recursive = false }: { recursive?: boolean } = {}): Promise<string[]> {
  return (await readdir(folder, { recursive }).catch(() => [])).map((name) => join(folder, name));
}

/** Each line of a JSONL file, with `undefined` for one that is too long, cut off or not an object. */
export async function* rowsOf(file: string, signal: AbortSignal | undefined): AsyncGenerator<Fields | undefined> {
  const parse = (line: string | undefined): Fields | undefined => {
    const row = line && parseJson(line.trim());
    return isRecord(row) ? row : undefined;
  };
  // Unset while a line that is too long goes by.
  let open: string | undefined = "";
  for await (const chunk of createReadStream(file, { encoding: "utf8", highWaterMark: 2 ** 18, signal })) {
    for (const [index, piece] of (chunk as string).split("\n").entries()) {
      if (index > 0) {
        if (open?.trim() !== "") yield parse(open);
        open = "";
      }
      open = open === undefined || open.length + piece.length > MAX_ROW_CHARACTERS ? undefined : open + piece;
    }
  }
  if (open?.trim() !== "") yield parse(open);
}
