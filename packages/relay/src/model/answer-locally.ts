import type { ServerResponse } from "node:http";

/** An error of the relay's own, in the shape that all four protocols' clients can show. */
export function refuse(response: ServerResponse, status: number, message: string): void {
  answerJson(response, status, { type: "error", error: { type: "relay_error", code: status, message } });
}

export function answerJson(response: ServerResponse, status: number, body: object): void {
  if (response.headersSent) response.destroy();
  else response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}
