const tasks = new Set<() => void>();

// Newest first, so that a process ends before its folder goes.
function runTasks(): void {
  for (const task of [...tasks].reverse()) task();
}

/**
 * Runs `task` if the host exits before the returned function is called. It adds no signal handler, because having
 * one changes what a signal does to the host.
 */
export function onHostExit(task: () => void): () => void {
  if (tasks.size === 0) process.on("exit", runTasks);
  tasks.add(task);
  return () => {
    if (tasks.delete(task) && tasks.size === 0) process.off("exit", runTasks);
  };
}
