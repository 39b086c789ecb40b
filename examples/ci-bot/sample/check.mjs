import assert from "node:assert/strict";
import { discounted, subtotal } from "./cart.mjs";

assert.equal(subtotal([{ cents: 250, quantity: 4 }]), 1000);
assert.equal(discounted(1000, 10), 900);
