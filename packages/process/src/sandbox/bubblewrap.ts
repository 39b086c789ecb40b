import { pathRules, realPaths, type SandboxPolicy } from "./policy.ts";

/** A read-only mount does not stop a connection, and each of these will start an unconfined process on request. */
function launcherSockets(): string[] {
  const user = process.env.XDG_RUNTIME_DIR;
  const names = ["docker.sock", "podman/podman.sock", "containerd/containerd.sock", "systemd/private"];
  return realPaths((user ? ["/run", user] : ["/run"]).flatMap((folder) => names.map((name) => `${folder}/${name}`)));
}

/** The arguments of `bwrap` that come before the command. */
export function bubblewrapArguments(policy: SandboxPolicy): string[] {
  const [cwd = policy.cwd] = realPaths([policy.cwd]);
  return [
    ...["--ro-bind", "/", "/"],
    ...pathRules(policy).flatMap(({ path, access }) => [access === "read-only" ? "--ro-bind" : "--bind", path, path]),
    ...launcherSockets().flatMap((socket) => ["--ro-bind", "/dev/null", socket]),
    ...["--dev", "/dev", "--proc", "/proc"],
    // Without capabilities not even root can mount anything writable again; with its own process ids, nothing inside
    // can signal or trace the host, and everything inside dies with the first process.
    ...["--unshare-user", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL", "--die-with-parent"],
    ...["--chdir", cwd, "--"],
  ];
}
