// A process that adds to a counter in a file store, printing each value that it wrote: counter.ts DIR TIMES [PADDING]
import { writeSync } from "node:fs";
import { fileStore } from "../../src/file/index.ts";

const [dir = "", times, padding = "0"] = process.argv.slice(2);
const store = fileStore({ dir });
for (let done = 0; done < Number(times); ) {
  const record = await store.get("counter");
  const count = ((record?.value as { count: number } | undefined)?.count ?? 0) + 1;
  if (!(await store.compareAndSet("counter", record?.version, { count, padding: "x".repeat(Number(padding)) })))
    continue;
  writeSync(1, `${count}\n`);
  done++;
}
