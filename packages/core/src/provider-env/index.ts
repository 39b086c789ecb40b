export { apiKeyFromEnv, findProvider, PROVIDER_IDS, PROVIDERS, type Provider, type ProviderId } from "./providers.ts";
