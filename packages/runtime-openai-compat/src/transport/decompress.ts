import type { Transform } from "node:stream";

/** No request asks for compression, but some gateways apply it all the same. */
export function decompressorFor(contentEncoding: string | string[] | undefined): Transform | undefined {
  if (contentEncoding === undefined) return undefined;
  const zlib = process.getBuiltinModule("node:zlib");
  const encoding = String(contentEncoding).trim().toLowerCase();
  if (encoding === "br") return zlib.createBrotliDecompress();
  return ["gzip", "x-gzip", "deflate"].includes(encoding) ? zlib.createUnzip() : undefined;
}
