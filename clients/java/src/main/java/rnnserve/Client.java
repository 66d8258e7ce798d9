package rnnserve;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.grpc.Channel;
import io.grpc.MethodDescriptor;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import rnnserve.v1.Answer;
import rnnserve.v1.AnswerRequest;
import rnnserve.v1.AnswererServiceGrpc;
import rnnserve.v1.Caption;
import rnnserve.v1.CaptionRequest;
import rnnserve.v1.CaptionerServiceGrpc;
import rnnserve.v1.ClassifyRequest;
import rnnserve.v1.OffsetUnit;
import rnnserve.v1.SegmentOptions;
import rnnserve.v1.SegmentRequest;
import rnnserve.v1.SegmentResponse;
import rnnserve.v1.SegmentResult;
import rnnserve.v1.SegmenterServiceGrpc;
import rnnserve.v1.Sentiment;
import rnnserve.v1.SentimentServiceGrpc;
import rnnserve.v1.TranslateRequest;
import rnnserve.v1.Translation;
import rnnserve.v1.TranslatorServiceGrpc;

/**
 * Calls one rnnserve server, or all the replicas behind a name. Threads may share it.
 *
 * <p>Offsets count UTF-16 units, as a String does. Failures are {@link RnnserveException}s. A
 * {@code Many} method sends its inputs in chunks and returns a {@link Result} for each, in order;
 * it throws only for a fault of the whole call, such as an unknown model.
 */
public final class Client implements AutoCloseable {
  private final Connection connection;
  private final Duration timeout;
  private final String model;

  Client(Connection connection, Duration timeout, String model) {
    this.connection = connection;
    this.timeout = timeout;
    this.model = model;
  }

  /** Begins a client for a target such as "localhost:50051". */
  public static ClientBuilder builder(String target) {
    return new ClientBuilder(target);
  }

  /** Returns a client that shares this one's connection and asks for NAME or NAME@VERSION. */
  public Client withModel(String model) {
    return new Client(connection, timeout, model);
  }

  /** Returns a client that shares this one's connection and has another timeout. */
  public Client withTimeout(Duration timeout) {
    return new Client(connection, timeout, model);
  }

  public Segmentation segment(String text) {
    return segment(text, SegmentOptions.getDefaultInstance());
  }

  /** Cuts a text into words. The options' offset unit is always UTF-16. */
  public Segmentation segment(String text, SegmentOptions options) {
    return segmentMany(Collections.singleton(text), options).get(0).orElseThrow();
  }

  public List<Result<Segmentation>> segmentMany(Iterable<String> texts) {
    return segmentMany(texts, SegmentOptions.getDefaultInstance());
  }

  public List<Result<Segmentation>> segmentMany(Iterable<String> texts, SegmentOptions options) {
    SegmentOptions wire =
        options.toBuilder().setOffsetUnit(OffsetUnit.OFFSET_UNIT_UTF16).setOmitWords(true).build();
    return Chunking.TEXTS.run(
        texts,
        chunk -> {
          var request = SegmentRequest.newBuilder().setModel(model).setOptions(wire);
          SegmentResponse reply =
              call(SegmenterServiceGrpc.getSegmentMethod(), request.addAllTexts(chunk).build());
          return IntStream.range(0, reply.getResultsCount())
              .mapToObj(i -> slice(chunk.get(i), reply.getResults(i), reply))
              .toList();
        });
  }

  public Sentiment sentiment(String text) {
    return sentimentMany(Collections.singleton(text)).get(0).orElseThrow();
  }

  public List<Result<Sentiment>> sentimentMany(Iterable<String> texts) {
    return Chunking.TEXTS.run(
        texts,
        chunk -> {
          var request = ClassifyRequest.newBuilder().setModel(model).addAllTexts(chunk);
          var reply = call(SentimentServiceGrpc.getClassifyMethod(), request.build());
          return reply.getResultsList().stream()
              .map(each -> Result.of(each.getError(), each::getValue))
              .toList();
        });
  }

  /** Translates into a language such as "en", or with "", the one that the text is not in. */
  public Translation translate(String text, String to) {
    return translateMany(Collections.singleton(text), to).get(0).orElseThrow();
  }

  public List<Result<Translation>> translateMany(Iterable<String> texts, String to) {
    return Chunking.SENTENCES.run(
        texts,
        chunk -> {
          var request = TranslateRequest.newBuilder().setModel(model).setTo(to).addAllTexts(chunk);
          var reply = call(TranslatorServiceGrpc.getTranslateMethod(), request.build());
          return reply.getResultsList().stream()
              .map(each -> Result.of(each.getError(), each::getValue))
              .toList();
        });
  }

  public Answer answer(String question) {
    return answerMany(Collections.singleton(question)).get(0).orElseThrow();
  }

  public List<Result<Answer>> answerMany(Iterable<String> questions) {
    return Chunking.SENTENCES.run(
        questions,
        chunk -> {
          var request = AnswerRequest.newBuilder().setModel(model).addAllTexts(chunk);
          var reply = call(AnswererServiceGrpc.getAnswerMethod(), request.build());
          return reply.getResultsList().stream()
              .map(each -> Result.of(each.getError(), each::getValue))
              .toList();
        });
  }

  /** Describes an image file in a language such as "en", or with "", the model's first. */
  public Caption caption(byte[] image, String language) {
    return captionMany(Collections.singleton(image), language).get(0).orElseThrow();
  }

  public List<Result<Caption>> captionMany(Iterable<byte[]> images, String language) {
    return Chunking.IMAGES.run(
        images,
        chunk -> {
          var request = CaptionRequest.newBuilder().setModel(model).setLanguage(language);
          chunk.forEach(image -> request.addImagesBuilder().setContent(ByteString.copyFrom(image)));
          var reply = call(CaptionerServiceGrpc.getCaptionMethod(), request.build());
          return reply.getResultsList().stream()
              .map(each -> Result.of(each.getError(), each::getValue))
              .toList();
        });
  }

  /** Sends a request of any unary RPC as it is, with the timeout and the retries. */
  public <Q extends Message, R> R call(MethodDescriptor<Q, R> method, Q request) {
    Checks.check("the request", request);
    return connection.call(method, request, timeout);
  }

  /** Returns the channel, for the generated streaming stubs. Its calls carry the token. */
  public Channel channel() {
    return connection.channel();
  }

  /** Ends the connection, and the calls that are under way. */
  @Override
  public void close() {
    connection.channel().shutdownNow();
  }

  private static Result<Segmentation> slice(
      String text, SegmentResult result, SegmentResponse reply) {
    return Result.of(result.getError(), () -> Segmentation.slice(text, result.getValue(), reply));
  }
}
