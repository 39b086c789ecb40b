export {
  apiKeyFromEnv,
  findProvider,
  PROVIDER_IDS,
  PROVIDERS,
  type Provider,
  type ProviderId,
} from "./vendors/providers.ts";
