// How long `understudy --help` takes, beside a Node that does nothing.
import { fileURLToPath } from "node:url";
import { compare, measureCommand } from "./lib/index.mjs";

const BIN = fileURLToPath(new URL("../packages/cli/dist/bin.js", import.meta.url));

// With NODE_EXTRA_CA_CERTS set, every start of Node is slow, which would flatter the ratio.
const env = {};

export default async function () {
  const { help, bare } = await compare(
    {
      help: () => measureCommand(process.execPath, [BIN, "--help"], { env }),
      bare: () => measureCommand(process.execPath, ["-e", ""], { env }),
    },
    { rounds: 41, warmups: 2 },
  );
  return [{ name: "understudy --help", value: help.wallMs, baseline: bare.wallMs, against: "bare node", atMost: 2 }];
}
