const update = (sessionUpdate, fields) => ({
  type: "sessionUpdate",
  data: { sessionId: "s1", update: { sessionUpdate, ...fields } },
});
const chunk = (text) => update("agent_message_chunk", { content: { type: "text", text } });
const said = (text, fields = {}) => ({ type: "assistant", message: { content: [{ type: "text", text }] }, ...fields });
const read = (subtype, result?) => ({
  type: "tool_call",
  subtype,
  call_id: "t\n1",
  tool_call: { toolCallId: "t1", readToolCall: { args: { path: "a.txt" }, result } },
});
const message = (text) => ({ type: "message", role: "assistant", content: [{ type: "text", text }] });

/** One turn in the documented format of each CLI that has no recording: narration, a read, then "It says hi." */
export const DOCUMENTED = {
  kiro: [
    { type: "runStarted", data: { payloadSchema: "acp", engine: "v2" } },
    chunk("Looking."),
    update("tool_call", { toolCallId: "t1", title: "Reading a.txt", _meta: { kiro: { toolName: "read" } } }),
    update("tool_call_update", { toolCallId: "t1", status: "completed", rawOutput: {} }),
    chunk("It says "),
    chunk("hi."),
    {
      type: "runFinished",
      data: { sessionId: "s1", status: "success", finalText: "Looking.It says hi.", finalTextTruncated: false },
    },
  ],
  cursor: [
    { type: "system", subtype: "init", session_id: "s1", model: "Display Name" },
    said("Looking.", { timestamp_ms: 1 }),
    said("Looking.", { timestamp_ms: 2, model_call_id: "c1" }),
    read("started"),
    read("completed", { success: { content: "hi" } }),
    said("It says ", { timestamp_ms: 3 }),
    said("hi.", { timestamp_ms: 4 }),
    said("It says hi."),
    {
      type: "result",
      is_error: false,
      result: "Looking.It says hi.",
      session_id: "s1",
      usage: { inputTokens: 50, outputTokens: 9, cacheReadTokens: 30, cacheWriteTokens: 0 },
    },
  ],
  vibe: [
    message("Looking."),
    { type: "effect", id: "e1", detail: { toolName: "read_file" }, state: { status: "completed", outputText: "hi" } },
    message("It says hi."),
  ],
};
