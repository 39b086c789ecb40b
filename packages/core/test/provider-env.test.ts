import { CATALOG } from "@understudy/core/catalog";
import { apiKeyFromEnv, findProvider, PROVIDER_IDS, PROVIDERS } from "@understudy/core/provider-env";
import { expect, test } from "vitest";

const providers = Object.values(PROVIDERS);

test("every id and alias finds its own provider, in any letter case", () => {
  expect(providers.map(({ id }) => id)).toEqual(PROVIDER_IDS);
  for (const provider of providers) {
    for (const name of [provider.id, ...(provider.aliases ?? [])]) {
      expect(findProvider(` ${name.toUpperCase()} `)).toBe(provider);
    }
  }
  expect([findProvider("google")?.id, findProvider("constructor")]).toEqual(["gemini", undefined]);
});

test("no variable gives one vendor's key to another", () => {
  for (const { id, keyVariables } of providers) {
    for (const name of keyVariables) {
      expect(PROVIDER_IDS.filter((other) => apiKeyFromEnv(other, { [name]: "key" }))).toEqual([id]);
    }
  }
});

test("the preferred variable wins, a blank one is unset, and stray spaces are dropped", () => {
  expect(apiKeyFromEnv("gemini", { GEMINI_API_KEY: "first", GOOGLE_API_KEY: "second" })).toBe("first");
  expect(apiKeyFromEnv("google", { GEMINI_API_KEY: " ", GOOGLE_API_KEY: " second\r\n" })).toBe("second");
  expect(apiKeyFromEnv("gemini", { GEMINI_API_KEY: "" })).toBeUndefined();
  expect(apiKeyFromEnv("acme", { ACME_API_KEY: "key" })).toBeUndefined();
});

test("every CLI that serves one provider names a known one", () => {
  for (const { binary, provider, qualifiedModels } of Object.values(CATALOG)) {
    if (binary && !qualifiedModels) expect(PROVIDER_IDS).toContain(provider);
  }
});
