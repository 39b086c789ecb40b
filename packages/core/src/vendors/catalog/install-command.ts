import type { InstallChannel } from "./entry.ts";

/** The command that a person would type to install from this channel. */
export function installCommand(install: InstallChannel): string {
  if (install.channel === "npm") return `npm install -g ${install.package}`;
  if (install.channel === "pypi") return `uv tool install ${install.package}`;
  return `curl -fsSL ${install.url} | bash`;
}
