export { contextTokensOf, type ModelOptions, type PriceOptions, priceOf } from "./price-of.ts";
