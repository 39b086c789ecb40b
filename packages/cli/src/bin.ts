#!/usr/bin/env node
import { main } from "./main.ts";

// `understudy models | head` closes the pipe early, which is no failure, and nor is a terminal that has gone.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE" && error.code !== "EIO") throw error;
});
// There is nowhere left to report it. A running command takes it as the order to stop.
process.stderr.on("error", () => {});

process.exitCode = await main(process.argv.slice(2));
