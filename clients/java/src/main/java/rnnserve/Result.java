package rnnserve;

import io.grpc.Status;
import java.util.function.Supplier;

/** What became of one input. Exactly one of {@code value} and {@code error} is null. */
public record Result<T>(T value, RnnserveException error) {
  public boolean ok() {
    return error == null;
  }

  public T orElseThrow() {
    if (error != null) {
      throw error;
    }
    return value;
  }

  /** Reads a reply's result, whose error has the code 0 if it is not set. */
  static <T> Result<T> of(rnnserve.v1.Error error, Supplier<T> value) {
    if (error.getCode() == 0) {
      return new Result<>(value.get(), null);
    }
    Status.Code code = Status.fromCodeValue(error.getCode()).getCode();
    return new Result<>(null, new RnnserveException(code, error.getMessage()));
  }
}
