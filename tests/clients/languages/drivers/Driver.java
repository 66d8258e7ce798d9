import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.protobuf.Message;
import io.grpc.TlsChannelCredentials;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import rnnserve.Client;
import rnnserve.ClientBuilder;
import rnnserve.Result;
import rnnserve.RnnserveException;
import rnnserve.Segmentation;
import rnnserve.v1.ListModelsRequest;
import rnnserve.v1.Mode;
import rnnserve.v1.ModelServiceGrpc;
import rnnserve.v1.SegmentOptions;
import rnnserve.v1.Sentiment;
import rnnserve.v1.TranslateStreamRequest;
import rnnserve.v1.TranslatorServiceGrpc;

/** Makes the call that each line of standard input describes, and prints a line of JSON for it. */
public class Driver {
  String target, method, token, ca, cert, key, serverName;
  String model = "", language = "", mode = "words", fingerprint = "";
  Integer timeout, callTimeout, cancelAfter, retries;
  boolean closed, many, tags, joinNames;
  List<String> inputs, userWords = List.of(), dictionaries = List.of();

  public static void main(String[] args) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    var output = new PrintStream(System.out, true, UTF_8);
    Gson gson = new Gson();
    for (String line; (line = input.readLine()) != null; ) {
      Object outcome;
      try {
        outcome = plain(new Result<>(gson.fromJson(line, Driver.class).run(), null));
      } catch (RnnserveException error) {
        outcome = plain(new Result<>(null, error));
      }
      Thread.interrupted();
      output.println(gson.toJson(outcome));
    }
  }

  Object run() throws IOException {
    Client client = connect();
    if (closed) client.close();
    if (cancelAfter != null) {
      CompletableFuture.delayedExecutor(cancelAfter, TimeUnit.MILLISECONDS)
          .execute(Thread.currentThread()::interrupt);
    }
    try (client) {
      Client view = client.withModel(model);
      return call(callTimeout == null ? view : view.withTimeout(Duration.ofMillis(callTimeout)));
    }
  }

  Client connect() throws IOException {
    ClientBuilder builder = Client.builder(target);
    if (timeout != null) builder.timeout(Duration.ofMillis(timeout));
    if (retries != null) builder.retries(retries);
    if (token != null) builder.token(token);
    if (serverName != null) builder.serverName(serverName);
    if (ca != null) {
      var tls = TlsChannelCredentials.newBuilder().trustManager(pem(ca));
      builder.tls((cert == null ? tls : tls.keyManager(pem(cert), pem(key))).build());
    }
    return builder.build();
  }

  Object call(Client client) {
    String first = inputs.isEmpty() ? null : inputs.get(0);
    return switch (method) {
      case "segment" ->
          many ? client.segmentMany(inputs, options()) : client.segment(first, options());
      case "sentiment" -> many ? client.sentimentMany(inputs) : client.sentiment(first);
      case "translate" ->
          many ? client.translateMany(inputs, language) : client.translate(first, language);
      case "answer" -> many ? client.answerMany(inputs) : client.answer(first);
      case "caption" -> {
        List<byte[]> images = inputs.stream().map(Base64.getDecoder()::decode).toList();
        yield many ? client.captionMany(images, language) : client.caption(images.get(0), language);
      }
      case "limit" ->
          client
              .call(ModelServiceGrpc.getListModelsMethod(), ListModelsRequest.getDefaultInstance())
              .getLimits()
              .getMaxMessageBytes();
      default -> {
        StringBuilder whole = new StringBuilder();
        TranslatorServiceGrpc.newBlockingStub(client.channel())
            .translateStream(TranslateStreamRequest.newBuilder().setText(first).build())
            .forEachRemaining(piece -> whole.append(piece.getText()));
        yield whole.toString();
      }
    };
  }

  SegmentOptions options() {
    return SegmentOptions.newBuilder()
        .addAllUserWords(userWords)
        .addAllDictionaries(dictionaries)
        .setTags(tags)
        .setJoinNames(joinNames)
        .setMode(Mode.valueOf("MODE_" + mode.toUpperCase(Locale.ROOT)))
        .setFingerprint(fingerprint)
        .build();
  }

  static Object plain(Object value) {
    if (value instanceof Result<?> result) {
      RnnserveException e = result.error();
      return result.ok()
          ? Map.of("value", plain(result.value()))
          : Map.of(
              "error",
              Map.of(
                  "code", e.code().value(),
                  "message", e.getMessage(),
                  "overloaded", e.overloaded()));
    } else if (value instanceof List<?> items) {
      return items.stream().map(Driver::plain).toList();
    } else if (value instanceof Segmentation cut) {
      return Map.of(
          "words", cut.words(),
          "spans", cut.spans().stream().map(s -> List.of(s.start(), s.end())).toList(),
          "tags", cut.tags(),
          "tokens",
              cut.tokens().stream()
                  .map(t -> List.of(t.getText(), t.getStart(), t.getEnd(), t.getPosition()))
                  .toList(),
          "modelVersion", cut.modelVersion(),
          "fingerprint", cut.fingerprint());
    } else if (value instanceof Sentiment opinion) {
      return Map.of("label", opinion.getLabel(), "scores", opinion.getScoresMap());
    } else if (value instanceof Message message) {
      Map<String, Object> fields = new HashMap<>();
      message.getAllFields().forEach((field, each) -> fields.put(field.getName(), plain(each)));
      return fields;
    }
    return value;
  }

  static InputStream pem(String content) {
    return new ByteArrayInputStream(content.getBytes(UTF_8));
  }
}
