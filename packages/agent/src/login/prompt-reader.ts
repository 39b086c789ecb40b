import type { LoginFlow } from "@understudy/core/catalog";
import type { LoginEvent } from "./definition.ts";

const ADDRESS = /https?:\/\/[^\s"'<>]+/g;
const GROUPED_CODE = /(?<![\w-])[A-Z0-9]{4,8}-[A-Z0-9]{4,8}(?![\w-])/;
const LABELLED_CODE = /\b[Cc]ode:? ([A-Z0-9]{6,12})(?![\w-])/;
/** A failed request names its own address, which is not one to open. */
const COMPLAINT = /\b(error|failed)\b/i;

/** Finds the page to open and the code to enter in what a CLI prints for a person. Each is reported once. */
export class PromptReader {
  readonly #flow: LoginFlow["flow"];
  #hasUrl = false;
  #hasCode = false;

  constructor(flow: LoginFlow["flow"]) {
    this.#flow = flow;
  }

  read(line: string): LoginEvent[] {
    const words = line.replace(ADDRESS, " ");
    if (COMPLAINT.test(words)) return [];
    const events: LoginEvent[] = [];
    const url = this.#hasUrl ? undefined : line.match(ADDRESS)?.map(withoutPunctuation).find(isPage);
    if (url) {
      this.#hasUrl = true;
      events.push({ type: "url", url });
      // The CLI's own prompt has no line end, so it is never read.
      if (this.#flow === "paste-back") events.push({ type: "code-request" });
    }
    if (this.#flow !== "device-code" || this.#hasCode) return events;
    const inUrl = url && new URL(url).searchParams.get("user_code")?.match(/^[\w-]+$/)?.[0];
    const code = inUrl || (GROUPED_CODE.exec(words)?.[0] ?? LABELLED_CODE.exec(words)?.[1]);
    this.#hasCode = code !== undefined;
    return code === undefined ? events : [...events, { type: "code", code }];
  }
}

function withoutPunctuation(address: string): string {
  return address.replace(/[.,;:)\]]{1,3}$/, "");
}

/** A bare address on this machine is the CLI's own callback server. */
function isPage(address: string): boolean {
  if (!URL.canParse(address)) return false;
  const { hostname, pathname, search } = new URL(address);
  return pathname !== "/" || search !== "" || !["localhost", "127.0.0.1", "[::1]"].includes(hostname);
}
