import { defineTool } from "@understudy/core";
import { z } from "zod";

const input = z.object({ order: z.string().regex(/^\d{4}$/) });

/** Stands in for your database: every order is the same lamp. */
const ORDER = { item: "desk lamp", total: "$48.00", status: "delivered damaged" };

export function shopTools(store, tenant, askUser) {
  return {
    look_up_order: defineTool({
      description: "Finds an order by its four-digit number.",
      input,
      readOnly: true,
      execute: () => ORDER,
    }),
    refund_order: defineTool({
      description: "Refunds an order in full, once the user has approved it.",
      input,
      async execute({ order }, { signal }) {
        if (!(await askUser(`Refund ${ORDER.total} for order ${order}?`, signal))) return "Not refunded: not approved.";
        const isFirst = await store.compareAndSet(`chat/${tenant.id}/refund/${order}`, undefined, ORDER.total);
        return isFirst ? `Refunded ${ORDER.total}.` : "Not refunded: this order has already been refunded.";
      },
    }),
  };
}
