import { writeFileSync } from "node:fs";

const [moduleUrl, name, args, resultFile] = process.argv.slice(2);
const result = await (await import(moduleUrl))[name](...JSON.parse(args));
writeFileSync(resultFile, JSON.stringify(result ?? null));
// A contender's idle connections would otherwise hold the process open.
process.exit(0);
