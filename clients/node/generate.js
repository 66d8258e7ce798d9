// Writes src/protos.json, so that the package needs no build step and no .proto files.
import { readdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import protobuf from "protobufjs";

const protos = new URL("../../proto/", import.meta.url);
const root = new protobuf.Root();
root.resolvePath = (_, name) => fileURLToPath(new URL(name, protos));
const names = readdirSync(new URL("rnnserve/v1", protos)).sort();
root.loadSync(names.map((name) => `rnnserve/v1/${name}`));
writeFileSync(new URL("src/protos.json", import.meta.url), `${JSON.stringify(root, null, 1)}\n`);
