// Makes the call that each line of standard input describes, and prints a line of JSON for it.
import { createInterface } from "node:readline";

import { Client, RnnserveError, status } from "rnnserve-client";

async function run({ target, timeout, retries, token, ca, cert, key, serverName, ...order }) {
  const tls = ca && { ca, cert, key, serverName };
  const client = new Client(target, { timeout, retries, token, tls });
  try {
    return await call(client, order);
  } finally {
    client.close();
  }
}

async function call(client, { method, many, inputs, closed, language, ...rest }) {
  const { callTimeout, cancelAfter, ...options } = rest;
  if (closed) client.close();
  if (callTimeout) options.timeout = callTimeout;
  if (cancelAfter) options.signal = AbortSignal.timeout(cancelAfter);
  if (language) options[method === "translate" ? "to" : "language"] = language;
  if (method === "caption") inputs = inputs.map((image) => Buffer.from(image, "base64"));
  if (method === "limit") {
    return (await client.call("ModelService/ListModels")).limits.maxMessageBytes;
  }
  if (method === "stream") {
    const pieces = client.stub("TranslatorService").TranslateStream({ text: inputs[0] });
    return (await pieces.toArray()).map(({ text }) => text).join("");
  }
  if (many) return client[`${method}Many`](inputs, options);
  return client[method](inputs[0], options);
}

function plain(name, value) {
  if (name === "tokens") return value.map((t) => [t.text, t.start, t.end, t.position]);
  if (name !== "error") return value;
  if (value.name === "TimeoutError") {
    return { code: status.CANCELLED, message: "", overloaded: false };
  }
  if (!(value instanceof RnnserveError)) throw value;
  return { code: value.code, message: value.message, overloaded: value.overloaded };
}

for await (const line of createInterface({ input: process.stdin })) {
  const outcome = await run(JSON.parse(line)).then(
    (value) => ({ value }),
    (error) => ({ error }),
  );
  console.log(JSON.stringify(outcome, plain));
}
