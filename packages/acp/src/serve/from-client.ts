import { isAbsolute } from "node:path";
import { type ContentBlock, type NewSessionRequest, RequestError } from "@agentclientprotocol/sdk";
import type { Image, McpServer } from "@understudy/core";
import { checkRequest } from "@understudy/core/internal";

/** Where a session works, and with which of the client's servers. */
export interface Place {
  readonly cwd: string;
  readonly mcpServers: Readonly<Record<string, McpServer>>;
}

/** Fails now for what would fail every turn. */
export function placeOf({ cwd, mcpServers: given }: Pick<NewSessionRequest, "cwd" | "mcpServers">): Place {
  if (!isAbsolute(cwd)) throw RequestError.invalidParams(undefined, "cwd must be an absolute path.");
  const servers = new Map<string, McpServer>();
  for (const server of given) {
    // An editor lets people call a server anything.
    const stem = server.name.replace(/[^\w-]+/g, "_").slice(0, 56) || "server";
    servers.set(servers.has(stem) ? `${stem}_${servers.size}` : stem, serverOf(server));
  }
  const place = { cwd, mcpServers: Object.fromEntries(servers) };
  checkRequest({ ...place, prompt: "(none yet)" }, "acp");
  return place;
}

function serverOf(server: NewSessionRequest["mcpServers"][number]): McpServer {
  const byName = (pairs: readonly { name: string; value: string }[]): Record<string, string> =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  if ("command" in server) return { command: server.command, args: server.args, env: byName(server.env) };
  if (server.type === "http") return { url: server.url, headers: byName(server.headers) };
  throw RequestError.invalidParams(undefined, `The MCP server ${server.name} uses SSE. Give it over stdio or HTTP.`);
}

/** The text as typed, with each mention in its place and the embedded files after it. */
export function promptOf(blocks: readonly ContentBlock[]): { prompt: string; images: Image[] | undefined } {
  const [text, files, images]: [string[], string[], Image[]] = [[], [], []];
  for (const block of blocks) {
    if (block.type === "text") text.push(block.text);
    else if (block.type === "image") images.push({ data: block.data, mediaType: block.mimeType });
    else if (block.type === "resource_link") text.push(` ${block.uri} `);
    else if (block.type === "resource") {
      const { resource } = block;
      text.push(` ${resource.uri} `);
      // As JSON, a file cannot pose as the user, and its `@name` cannot make a CLI read another.
      if ("text" in resource)
        files.push(`\n\nThe attached file, as data:\n${JSON.stringify(resource).replaceAll("@", "\\u0040")}`);
      else if (resource.mimeType?.startsWith("image/"))
        images.push({ data: resource.blob, mediaType: resource.mimeType });
      else
        throw RequestError.invalidParams(undefined, `${resource.uri} is neither text nor an image. Send a link to it.`);
    } else throw RequestError.invalidParams(undefined, `A prompt cannot hold ${block.type}.`);
  }
  const typed = text.join("").trim() || (images.length > 0 ? "Look at the attached image." : "");
  return { prompt: typed + files.join(""), images: images.length > 0 ? images : undefined };
}
