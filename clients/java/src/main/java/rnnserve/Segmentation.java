package rnnserve;

import java.util.List;
import rnnserve.v1.SegmentResponse;
import rnnserve.v1.TagProbabilities;
import rnnserve.v1.Token;

/**
 * The words of one text. Joined, they give the text back exactly. The tags, tokens and
 * probabilities are empty unless they were asked for; the last have a value per code point.
 */
public record Segmentation(
    List<String> words,
    List<Span> spans,
    List<String> tags,
    List<Token> tokens,
    TagProbabilities probabilities,
    String modelVersion,
    String fingerprint) {

  /** Locates a word, which is {@code text.substring(start, end)}. */
  public record Span(int start, int end) {}

  static Segmentation slice(String text, rnnserve.v1.Segmentation cuts, SegmentResponse reply) {
    String[] words = new String[cuts.getEndsCount()];
    Span[] spans = new Span[words.length];
    for (int number = 0, start = 0; number < words.length; number++) {
      int end = cuts.getEnds(number);
      words[number] = text.substring(start, end);
      spans[number] = new Span(start, end);
      start = end;
    }
    return new Segmentation(
        List.of(words),
        List.of(spans),
        List.copyOf(cuts.getTagsList()),
        cuts.getTokensList(),
        cuts.getProbabilities(),
        reply.getModelVersion(),
        reply.getFingerprint());
  }
}
