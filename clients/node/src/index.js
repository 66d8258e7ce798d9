// The public surface, which index.d.ts documents.
import {
  checkCount,
  checkFlag,
  checkNumber,
  checkOptions,
  checkText,
  checkTexts,
  satisfying,
} from "./checks.js";
import { IMAGES, inChunks, SENTENCES, TEXTS } from "./chunks.js";
import { Connection } from "./connection.js";
import { RnnserveError } from "./errors.js";

export { status } from "@grpc/grpc-js";
export { RnnserveError };

const MODES = ["words", "search", "full"];
const CALL = {
  timeout: checkNumber,
  signal: satisfying((signal) => signal instanceof AbortSignal, "an AbortSignal"),
};
const SEGMENT = {
  userWords: checkTexts,
  dictionaries: checkTexts,
  tags: checkFlag,
  joinNames: checkFlag,
  mode: satisfying((mode) => MODES.includes(mode), `one of ${MODES.join(", ")}`),
  fingerprint: checkText,
};
const SEARCH = {
  beam: checkCount,
  nBest: checkCount,
  lengthPenalty: checkNumber,
  maxTokens: checkCount,
};

const RPCS = {
  segment: {
    name: "SegmenterService/Segment",
    chunking: TEXTS,
    options: SEGMENT,
    request: (texts, { mode = "words", ...options }) => ({
      texts,
      options: {
        ...options,
        mode: `MODE_${mode.toUpperCase()}`,
        offsetUnit: "OFFSET_UNIT_UTF16",
        omitWords: true,
      },
    }),
    read({ ends, tags, tokens }, text, { fingerprint }) {
      const spans = ends.map((end, i) => [ends[i - 1] ?? 0, end]);
      return { words: spans.map((span) => text.slice(...span)), spans, tags, tokens, fingerprint };
    },
  },
  sentiment: {
    name: "SentimentService/Classify",
    chunking: TEXTS,
    options: { minConfidence: checkNumber },
    request: (texts, options) => ({ texts, ...options }),
  },
  translate: {
    name: "TranslatorService/Translate",
    chunking: SENTENCES,
    options: { to: checkText, ...SEARCH },
    request: (texts, { to, ...search }) => ({ texts, to, search }),
  },
  answer: {
    name: "AnswererService/Answer",
    chunking: SENTENCES,
    options: {},
    request: (texts) => ({ texts }),
  },
  caption: {
    name: "CaptionerService/Caption",
    chunking: IMAGES,
    options: { language: checkText, ...SEARCH },
    request: (files, { language, ...search }) => ({
      images: files.map((content) => ({ content })),
      language,
      search,
    }),
  },
};

export class Client {
  #connection;

  constructor(target = "localhost:50051", settings = {}) {
    this.#connection = new Connection(checkText(target, "the target"), settings);
  }

  segment = (text, options) => this.#one(RPCS.segment, text, options);
  segmentMany = (texts, options) => this.#many(RPCS.segment, texts, options);
  sentiment = (text, options) => this.#one(RPCS.sentiment, text, options);
  sentimentMany = (texts, options) => this.#many(RPCS.sentiment, texts, options);
  translate = (text, options) => this.#one(RPCS.translate, text, options);
  translateMany = (texts, options) => this.#many(RPCS.translate, texts, options);
  answer = (question, options) => this.#one(RPCS.answer, question, options);
  answerMany = (questions, options) => this.#many(RPCS.answer, questions, options);
  caption = (image, options) => this.#one(RPCS.caption, image, options);
  captionMany = (images, options) => this.#many(RPCS.caption, images, options);

  async call(rpc, request = {}, options = {}) {
    return this.#connection.call(rpc, request, checkOptions(options, CALL));
  }

  stub(service) {
    return this.#connection.stub(service);
  }

  close() {
    this.#connection.close();
  }

  async #one(rpc, input, options) {
    const [{ value, error }] = await this.#many(rpc, [input], options);
    if (error) throw error;
    return value;
  }

  async #many({ name, chunking, options, request, read = (value) => value }, inputs, given = {}) {
    const checks = { ...options, model: checkText, ...CALL };
    const { model, timeout, signal, ...own } = checkOptions(given, checks);
    return inChunks(inputs, chunking, async (chunk) => {
      const message = { model, ...request(chunk, own) };
      const reply = await this.#connection.call(name, message, { timeout, signal });
      return reply.results.map(({ value, error }, i) =>
        error
          ? { error: new RnnserveError(error.code, error.message) }
          : { value: { ...read(value, chunk[i], reply), modelVersion: reply.modelVersion } },
      );
    });
  }
}
