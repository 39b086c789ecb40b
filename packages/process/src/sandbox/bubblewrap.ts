import { statSync } from "node:fs";
import { behindDoors } from "./doors.ts";
import { enclosedView } from "./enclosed-view.ts";
import { type PathRule, pathRules, realPaths, type SandboxPolicy } from "./policy.ts";

/** A read-only mount does not stop a connection, and each of these will start an unconfined process on request. */
function launcherSockets(): string[] {
  const user = process.env.XDG_RUNTIME_DIR;
  const names = ["docker.sock", "podman/podman.sock", "containerd/containerd.sock", "systemd/private"];
  return realPaths((user ? ["/run", user] : ["/run"]).flatMap((folder) => names.map((name) => `${folder}/${name}`)));
}

/** The arguments of `bwrap` that come before the command. */
export function bubblewrapArguments(policy: SandboxPolicy): string[] {
  const [cwd = policy.cwd] = realPaths([policy.cwd]);
  const { enclosure } = policy;
  const rules = pathRules(policy);
  return [
    ...(enclosure ? enclosedView(enclosure, rules, cwd) : openView(rules)),
    ...[...launcherSockets(), ...realPaths(policy.hidden ?? [])].flatMap(cover),
    ...["--dev", "/dev", "--proc", "/proc"],
    ...(enclosure ? ["--remount-ro", "/", "--unshare-net"] : []),
    // Without capabilities not even root can mount anything writable again; with its own process ids, nothing inside
    // can signal or trace the host, and everything inside dies with the first process.
    ...["--unshare-user", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL", "--die-with-parent"],
    ...["--chdir", cwd, "--"],
    ...(enclosure ? behindDoors(enclosure) : []),
  ];
}

/** Opening it fails. Were it to look empty, Git would commit the loss of its contents. */
function cover(path: string): string[] {
  const isFolder = statSync(path).isDirectory();
  return isFolder ? ["--perms", "0000", "--tmpfs", path, "--remount-ro", path] : ["--ro-bind", "/dev/null", path];
}

function openView(rules: readonly PathRule[]): string[] {
  const mounts = rules.flatMap(({ path, access }) => [access === "read-only" ? "--ro-bind" : "--bind", path, path]);
  return ["--ro-bind", "/", "/", ...mounts];
}
