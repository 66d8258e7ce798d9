import { status } from "@grpc/grpc-js";

import { checkImage, checkIterable, checkText } from "./checks.js";
import { isTooLarge, RnnserveError } from "./errors.js";

export const TEXTS = { check: checkText, maxItems: 2000, maxSize: 64_000 };
// The models that write take far longer over a text.
export const SENTENCES = { check: checkText, maxItems: 128, maxSize: 4000 };
export const IMAGES = { check: checkImage, maxItems: 16, maxSize: 4 << 20 };

/** Returns a result for each input. One that cannot be sent keeps its place. */
export async function inChunks(inputs, { check, maxItems, maxSize }, send) {
  const results = [];
  let [chunk, places, size] = [[], [], 0];
  const flush = async () => {
    const answers = chunk.length ? await sendOrBlame(chunk, send) : [];
    places.forEach((place, i) => (results[place] = answers[i]));
    [chunk, places, size] = [[], [], 0];
  };
  for (const input of checkIterable(inputs, "the input")) {
    try {
      check(input);
    } catch (error) {
      results.push({ error });
      continue;
    }
    if (chunk.length === maxItems || size + input.length > maxSize) await flush();
    size += input.length;
    chunk.push(input);
    places.push(results.push(null) - 1);
  }
  await flush();
  return results;
}

async function sendOrBlame(chunk, send) {
  try {
    const answers = await send(chunk);
    if (answers.length === chunk.length) return answers;
    throw new RnnserveError(status.INTERNAL, "the reply lacks one result per input");
  } catch (error) {
    if (isTooLarge(error) && chunk.length === 1) return [{ error }];
    throw error;
  }
}
