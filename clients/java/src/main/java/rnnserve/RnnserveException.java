package rnnserve;

import io.grpc.Status;

/** The failure of a call or of one input. */
public final class RnnserveException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Status.Code code;
  private final boolean overloaded;

  RnnserveException(Status.Code code, String message) {
    this(code, message, false, null);
  }

  RnnserveException(Status.Code code, String message, boolean overloaded, Throwable cause) {
    super(message, cause);
    this.code = code;
    this.overloaded = overloaded;
  }

  public Status.Code code() {
    return code;
  }

  /** Tells a busy server from an oversized message. Both are RESOURCE_EXHAUSTED. */
  public boolean overloaded() {
    return overloaded;
  }

  boolean tooLarge() {
    return code == Status.Code.RESOURCE_EXHAUSTED && !overloaded;
  }
}
