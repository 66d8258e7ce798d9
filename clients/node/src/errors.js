import { status } from "@grpc/grpc-js";

export class RnnserveError extends Error {
  name = "RnnserveError";

  constructor(code, message, { overloaded = false, ...options } = {}) {
    super(message, options);
    this.code = code;
    this.overloaded = overloaded;
  }
}

export const invalid = (message) => new RnnserveError(status.INVALID_ARGUMENT, message);

export const isTooLarge = (error) => error.code === status.RESOURCE_EXHAUSTED && !error.overloaded;

/** Converts a failed call, and adds the remedy where the server names none. */
export function fromStatus(cause, target) {
  const hasTrailer = (name) => cause.metadata.get(name).length > 0;
  const overloaded = hasTrailer("rnnserve-overloaded");
  let { code, details: message } = cause;
  if (isTooLarge({ code, overloaded })) {
    message += "; send less at a time, or raise the server's --max-message-bytes";
  } else if (code === status.DEADLINE_EXCEEDED) {
    message = `${target} did not answer in time; allow a longer timeout, or send less at a time`;
  } else if (isCutOff(cause) && !hasTrailer("rnnserve-not-ready")) {
    code = status.UNAVAILABLE;
    message = `cannot reach a server at ${target}; check the address and the TLS settings (${message})`;
  }
  return new RnnserveError(code, message, { overloaded, cause });
}

/** A server that stops cancels the calls that it has not begun, and a proxy resets streams. */
const isCutOff = ({ code, details }) =>
  code === status.UNAVAILABLE ||
  code === status.CANCELLED ||
  (code === status.INTERNAL && details.includes("RST_STREAM"));
