import type { Client as Stub, status } from "@grpc/grpc-js";

export { status } from "@grpc/grpc-js";

export interface Settings {
  /** Milliseconds for each request, retries included. The default is 60,000. */
  timeout?: number;
  /** How often a request is resent to an unreachable or busy server. The default is 6. */
  retries?: number;
  /** One of those in the server's --token-file. */
  token?: string;
  /** `true` trusts the public authorities. The others are the contents of PEM files. */
  tls?: boolean | { ca?: Pem; cert?: Pem; key?: Pem; serverName?: string };
}

type Pem = string | Buffer;

export interface CallOptions {
  timeout?: number;
  /** Aborting it cancels the call, which rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface Options extends CallOptions {
  /** NAME or NAME@VERSION. */
  model?: string;
}

export interface SegmentOptions extends Options {
  /** Words to keep whole, in this call alone. */
  userWords?: readonly string[] | ReadonlySet<string>;
  /** Names of dictionaries on the server. */
  dictionaries?: readonly string[];
  /** Whether to return each word's part of speech. */
  tags?: boolean;
  /** Whether a surname and its given name are one word. */
  joinNames?: boolean;
  /** Which tokens to return, for a search index. */
  mode?: "words" | "search" | "full";
  /** An earlier result's: fail, rather than cut differently. */
  fingerprint?: string;
}

export interface SentimentOptions extends Options {
  /** Below it, the label is "uncertain". */
  minConfidence?: number;
}

export interface SearchOptions extends Options {
  beam?: number;
  nBest?: number;
  lengthPenalty?: number;
  maxTokens?: number;
}

export interface TranslateOptions extends SearchOptions {
  /** Such as "en". Without it, the language that each text is not in. */
  to?: string;
}

export interface CaptionOptions extends SearchOptions {
  /** Such as "en". Without it, the model's first. */
  language?: string;
}

/** The words of one text. Joined, they give the text back exactly. */
export interface Segmentation {
  words: string[];
  /** In UTF-16 units: `text.slice(start, end)` is the word. */
  spans: [start: number, end: number][];
  tags: string[];
  tokens: { text: string; start: number; end: number; position: number }[];
  /** It changes whenever the cuts may. */
  fingerprint: string;
  modelVersion: string;
}

export interface Sentiment {
  label: string;
  scores: Record<string, number>;
  modelVersion: string;
}

/** A translation or a caption. */
export interface Writing {
  text: string;
  language: string;
  truncated: boolean;
  alternatives: { text: string; score: number }[];
  modelVersion: string;
}

export interface Answer {
  answered: boolean;
  text: string;
  equation: string;
  confidence: number;
  truncated: boolean;
  modelVersion: string;
}

/** What became of one input. */
export type Result<T> =
  | { value: T; error?: undefined }
  | { value?: undefined; error: RnnserveError };

/** The failure of a call or of one input. */
export class RnnserveError extends Error {
  readonly code: status;
  /** Tells a busy server from an oversized message. Both are RESOURCE_EXHAUSTED. */
  readonly overloaded: boolean;
}

/**
 * Calls one rnnserve server, or all the replicas behind a name.
 *
 * A `Many` method sends its inputs in chunks and returns a result for each, in order. It rejects
 * only for a fault of the whole call, such as an unknown model.
 */
export class Client {
  constructor(target?: string, settings?: Settings);
  segment(text: string, options?: SegmentOptions): Promise<Segmentation>;
  segmentMany(texts: Iterable<string>, options?: SegmentOptions): Promise<Result<Segmentation>[]>;
  sentiment(text: string, options?: SentimentOptions): Promise<Sentiment>;
  sentimentMany(texts: Iterable<string>, options?: SentimentOptions): Promise<Result<Sentiment>[]>;
  translate(text: string, options?: TranslateOptions): Promise<Writing>;
  translateMany(texts: Iterable<string>, options?: TranslateOptions): Promise<Result<Writing>[]>;
  answer(question: string, options?: Options): Promise<Answer>;
  answerMany(questions: Iterable<string>, options?: Options): Promise<Result<Answer>[]>;
  /** Describes an image, given its file's bytes. */
  caption(image: Uint8Array, options?: CaptionOptions): Promise<Writing>;
  captionMany(images: Iterable<Uint8Array>, options?: CaptionOptions): Promise<Result<Writing>[]>;
  /** Sends a request of any unary RPC, such as "ModelService/ListModels", as it is. */
  call(rpc: string, request?: object, options?: CallOptions): Promise<any>;
  /** Returns gRPC's own client of a service, for its streams. Its calls carry the token. */
  stub(service: string): Stub & Record<string, Function>;
  close(): void;
}
