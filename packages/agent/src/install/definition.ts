import type { InstallChannel } from "@understudy/core/catalog";

export interface InstallOptions {
  /** Installs under this folder, with the binaries in its `bin`. Default: the package manager's global folder. */
  readonly prefix?: string | undefined;
  /** Installs a CLI that is already there, which upgrades it. */
  readonly force?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Awaited, so `install-start` has been shown before its command runs. */
  onEvent?(event: InstallEvent): void | Promise<void>;
}

export interface InstallPlan {
  readonly runtime: string;
  /** Absent when the runtime has nothing to install, or its entry does not say how. */
  readonly channel?: InstallChannel["channel"];
  /** As a person would type it. For showing: it is never given to a shell. */
  readonly command?: string;
  /** `install` will run nothing, and `steps` say what to do by hand. */
  readonly manual: boolean;
  readonly steps: readonly string[];
  readonly terms?: string;
}

export interface InstallResult {
  readonly runtime: string;
  /** `installed` only when the binary was then found and reported its version. `present`: nothing needed doing. */
  readonly outcome: "installed" | "present" | "manual" | "failed";
  readonly command?: string;
  readonly path?: string;
  readonly version?: string;
  /** Why it failed, or what is left to do. */
  readonly message?: string;
}

export type InstallEvent =
  | { readonly type: "install-start"; readonly plan: InstallPlan }
  | { readonly type: "install-output"; readonly runtime: string; readonly line: string }
  | { readonly type: "install-end"; readonly result: InstallResult };
