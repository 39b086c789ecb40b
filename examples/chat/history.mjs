/** A session's turns, each as a prompt and a view like that of `reduceView`. The tools' output stays on the server. */
export function turnsOf(session) {
  const { transcript = [], work = [], messageCount = transcript.length } = session ?? {};
  const dropped = messageCount - transcript.length;
  return transcript.flatMap(({ role, text: prompt }, index) => {
    if (role !== "user") return [];
    const { attempts = [], unfinished } = work.find(({ position }) => position === dropped + index) ?? {};
    const parts = attempts
      .flatMap(({ toolCalls }) => toolCalls)
      .map(({ name, input, status, denied }) => ({ type: "tool", name, input, status, denied }));
    const text = unfinished ? attempts.at(-1)?.lastText : transcript[index + 1]?.text;
    if (text) parts.push({ type: "text", text });
    const error = unfinished && { kind: "aborted", message: "This answer was not finished." };
    return { prompt, view: { status: error ? "failed" : "succeeded", parts, error } };
  });
}
