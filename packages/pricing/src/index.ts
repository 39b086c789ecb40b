export { highestPriceOf } from "./highest-price.ts";
export { contextTokensOf, factsOf, type ModelOptions, modelsOf, type PriceOptions, priceOf } from "./price-of.ts";
export { tableFromModelsDev } from "./table/models-dev.ts";
