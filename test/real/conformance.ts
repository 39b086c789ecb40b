import {
  type ConformanceCheck,
  type RuntimeConformanceOptions,
  type RuntimeFactory,
  runtimeConformance,
} from "@understudy/testing";
import { shareOf } from "./matrix.ts";

/** A prompt that is not passed as text could run a command, or send the model a file. */
const GUARDS_ACCESS = /^(two-way: )?(holds|runs none|starts no MCP|asks|passes)/;

/** A CLI's checks, less those that guard no access and that another CLI of `group` runs. */
export function withAllGuards(id: string, checks: readonly ConformanceCheck[], group?: readonly string[]) {
  const guards = checks.filter(({ name }) => GUARDS_ACCESS.test(name));
  const others = checks.filter((check) => !guards.includes(check));
  return [...guards, ...shareOf(id, others, group)];
}

/** The checks that `doctor --verify` leaves out. Its own test runs the others on every CLI, and each costs a cold start. */
export function checksBeyondDoctor(id: string, create: RuntimeFactory, options: RuntimeConformanceOptions = {}) {
  const quick = runtimeConformance(create, { ...options, quick: true }).map(({ name }) => name);
  const checks = runtimeConformance(create, options).filter(({ name }) => !quick.includes(name));
  return withAllGuards(id, checks);
}
