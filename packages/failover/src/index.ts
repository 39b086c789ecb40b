export { type FailoverOptions, failover } from "./failover.ts";
export { type ConfidenceRouterOptions, confidenceRouter } from "./order/confidence-router.ts";
export { type LeastCostOptions, leastCost } from "./order/least-cost.ts";
export type { DescribedMember, Member, Order } from "./order/order.ts";
export { type Pin, pinned } from "./pinned.ts";
export { type UtilityOptions, utility } from "./utility.ts";
