import { isSecretName, MIN_SECRET_LENGTH } from "../../contract/redact.ts";
import type { AgentRequest, Credential, Credentials } from "../../contract/request.ts";
import { findProvider } from "../../vendors/providers.ts";

/** The credential for a provider, under its id or an alias. */
export function credentialFor(credentials: Credentials | undefined, provider: string): Credential | undefined {
  if (!credentials) return undefined;
  const known = findProvider(provider);
  const names = known ? [known.id, ...(known.aliases ?? [])] : [provider];
  return names.map((name) => (Object.hasOwn(credentials, name) ? credentials[name] : undefined)).find(Boolean);
}

/** Every value that must not come out of a run. */
export function secretsOf(request: AgentRequest<unknown>, others: readonly (string | undefined)[]): string[] {
  const values = [...others];
  for (const credential of Object.values(request.credentials ?? {})) {
    values.push(credential?.apiKey, credential?.oauthToken);
  }
  for (const server of Object.values(request.mcpServers ?? {})) {
    if ("url" in server) {
      // The last word alone, too: output may show a token without its `Bearer`.
      for (const value of Object.values(server.headers ?? {})) values.push(value, value.split(" ").at(-1));
    } else {
      for (const [name, value] of Object.entries(server.env ?? {})) if (isSecretName(name)) values.push(value);
    }
  }
  const secrets = values.map((value) => value?.trim() ?? "").filter((value) => value.length >= MIN_SECRET_LENGTH);
  return [...new Set(secrets)];
}
