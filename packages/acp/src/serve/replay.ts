import type { SessionUpdate } from "@agentclientprotocol/sdk";
import type { Session } from "@understudy/core";
import { textContent, toolCallOf } from "./tool-call.ts";

/** A conversation so far, for a client that loads it. */
export function* replayOf(session: Session | undefined, cwd: string): Generator<SessionUpdate> {
  const { transcript = [], work = [], messageCount = transcript.length } = session ?? {};
  const byPosition = new Map(work.map((turn) => [turn.position, turn]));
  for (const [index, { role, text }] of transcript.entries()) {
    const position = messageCount - transcript.length + index;
    const sessionUpdate = role === "user" ? "user_message_chunk" : "agent_message_chunk";
    yield { sessionUpdate, messageId: `earlier-${position}`, content: { type: "text", text } };
    const calls = byPosition.get(position)?.attempts.flatMap(({ toolCalls }) => toolCalls) ?? [];
    for (const [number, call] of calls.entries()) {
      yield {
        sessionUpdate: "tool_call",
        ...toolCallOf(`earlier-${position}-${number}`, call, cwd),
        status: call.status === "completed" ? "completed" : "failed",
        content: call.output ? [textContent(call.output)] : [],
      };
    }
  }
}
