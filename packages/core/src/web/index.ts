export { type NodeResponse, pipeResponse } from "./pipe-response.ts";
export { readEvents } from "./read-events.ts";
export { EMPTY_VIEW, type RunView, reduceView, type ViewPart } from "./run-view.ts";
export { type RunOutcome, type SendData, type SseOptions, sseResponse } from "./sse-response.ts";
export type { WebAttempt, WebCall, WebDetail, WebError, WebEvent } from "./web-event.ts";
