import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative } from "node:path";
import {
  childEnvironment,
  findBinary,
  isMountPoint,
  PLACEHOLDER_FILES,
  probe,
  withArguments,
} from "@understudy/process/internal";
import { type CliTurn, checkoutOf, isOutside } from "@understudy/runtime-cli-generic/internal";

/**
 * Variables under which Git in the shell overlooks the sandbox's placeholders. They are devices, on which `git add -A`
 * fails, or another run's empty files, which it would commit.
 */
export async function gitExcludes(turn: CliTurn): Promise<Record<string, string>> {
  const { cwd, folders } = checkoutOf(turn.cwd);
  const [root = cwd] = folders;
  const placeholders = folders
    .flatMap((folder) => PLACEHOLDER_FILES.map((name) => join(folder, name)))
    .filter((path) => !existsSync(path) || isMountPoint(path));
  const covered = turn.repository.hidden.filter((path) => !isOutside(root, path));
  const pattern = (path: string): string => `/${relative(root, path).replace(/[*?[\\ ]/g, "\\$&")}`;
  const lines = [
    // A real folder of that name, such as .vscode, is not a placeholder.
    ...placeholders.flatMap((path) => [pattern(path), `!${pattern(path)}/`]),
    ...covered.map(pattern),
    // Git takes one such file, so the user's own is copied into it.
    await usersExcludes(turn),
  ];
  const file = await turn.writeFile("git-excludes", lines.join("\n"));
  return { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "core.excludesFile", GIT_CONFIG_VALUE_0: file };
}

async function usersExcludes({ cwd, options, request }: CliTurn): Promise<string> {
  const env = childEnvironment({ cwd, set: options.env });
  const home = env.HOME ?? homedir();
  const settings = join(env.XDG_CONFIG_HOME ?? join(home, ".config"), "git");
  const git = [join(home, ".gitconfig"), join(settings, "config")].some(existsSync) ? findBinary("git") : undefined;
  const args = ["config", "--global", "--includes", "--path", "--get", "core.excludesFile"];
  const named =
    git && (await probe({ command: withArguments(git, args), cwd, env, signal: request.signal, timeoutMs: 5000 }));
  try {
    return new TextDecoder().decode(readFileSync(named?.stdout.trim() || join(settings, "ignore")));
  } catch {
    return "";
  }
}
