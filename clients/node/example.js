// Calls the server at the address in its argument, or else at localhost:50051.
import { Client } from "rnnserve-client";

const client = new Client(process.argv[2]);
try {
  const text = "清华计算机系";
  const { spans } = await client.segment(text, { userWords: ["计算机系"] });
  for (const [start, end] of spans) console.log(`${text.slice(start, end)} ${start} ${end}`);

  for (const { value, error } of await client.sentimentMany(["我非常喜欢这部电影", ""])) {
    console.log(error ? `skipped: ${error.message}` : value.label);
  }
} finally {
  client.close();
}
