package rnnserve;

import com.google.protobuf.Message;
import io.grpc.Status;
import java.util.List;

/** Refuses lone surrogates, which protobuf would silently send as "?". */
final class Checks {
  private Checks() {}

  /** Checks a string, or every string within a message or a list. */
  static void check(String role, Object value) {
    if (value == null) {
      throw invalid(role + " is null");
    } else if (value instanceof String text) {
      checkText(role, text);
    } else if (value instanceof List<?> items) {
      String itemRole = "an item of " + role;
      items.forEach(item -> check(itemRole, item));
    } else if (value instanceof Message message) {
      message.getAllFields().forEach((field, content) -> check(field.getName(), content));
    }
  }

  static RnnserveException invalid(String message) {
    return new RnnserveException(Status.Code.INVALID_ARGUMENT, message);
  }

  private static void checkText(String role, String text) {
    for (int at = 0; at < text.length(); ) {
      int point = text.codePointAt(at);
      if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
        throw invalid(
            "%s has a lone surrogate, U+%04X, at index %s; it was probably cut or decoded wrongly"
                .formatted(role, point, at));
      }
      at += Character.charCount(point);
    }
  }
}
