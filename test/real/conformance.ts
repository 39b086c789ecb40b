import { type RuntimeConformanceOptions, type RuntimeFactory, runtimeConformance } from "@understudy/testing";

/** The checks that `doctor --verify` leaves out. Its own test runs the others on every CLI, and each costs a cold start. */
export function checksBeyondDoctor(create: RuntimeFactory, options: RuntimeConformanceOptions = {}) {
  const quick = runtimeConformance(create, { ...options, quick: true }).map(({ name }) => name);
  return runtimeConformance(create, options).filter(({ name }) => !quick.includes(name));
}
