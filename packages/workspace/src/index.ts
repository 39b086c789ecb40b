export { isolated } from "./isolated.ts";
