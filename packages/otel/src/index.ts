export { type TraceOptions, traced } from "./traced.ts";
