import java.util.List;
import rnnserve.Client;
import rnnserve.v1.SegmentOptions;

/** Calls the server at the address in its argument, or else at localhost:50051. */
public class Example {
  public static void main(String[] args) {
    try (Client client = Client.builder(args.length > 0 ? args[0] : "localhost:50051").build()) {
      String text = "清华计算机系";
      var options = SegmentOptions.newBuilder().addUserWords("计算机系").build();
      for (var span : client.segment(text, options).spans()) {
        String word = text.substring(span.start(), span.end());
        System.out.println(word + " " + span.start() + " " + span.end());
      }

      for (var opinion : client.sentimentMany(List.of("我非常喜欢这部电影", ""))) {
        System.out.println(
            opinion.ok() ? opinion.value().getLabel() : "skipped: " + opinion.error().getMessage());
      }
    }
  }
}
