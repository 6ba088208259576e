package dev.laketail.mysql.value;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.MathContext;

/** Prints a double as the server does: with the fewest digits that read back as the same value. */
final class Doubles {
  /** Beyond so many zeros on either side of the point, the server uses an exponent. */
  private static final int PLAIN_DIGITS = 15;

  private Doubles() {}

  /** Returns false if the text looks like an integer, having neither a point nor an exponent. */
  static boolean print(double value, TextBuffer text) {
    if (Double.doubleToRawLongBits(value) < 0) {
      text.append('-');
    }
    BigDecimal shortest = shortest(Math.abs(value));
    int digits = shortest.precision();
    int beforePoint = digits - shortest.scale();
    if (beforePoint > -PLAIN_DIGITS && (beforePoint <= PLAIN_DIGITS || digits > beforePoint)) {
      text.append(shortest.toPlainString());
      return shortest.scale() > 0;
    }
    text.append(shortest.scaleByPowerOfTen(1 - beforePoint).toPlainString());
    text.append('e').appendSigned(beforePoint - 1);
    return true;
  }

  /** Java 17's own printing gives too many digits, and Jackson's never fewer than two. */
  private static BigDecimal shortest(double value) {
    BigDecimal printed = new BigDecimal(NumberOutput.toString(value, true)).stripTrailingZeros();
    if (value < Double.MIN_NORMAL) {
      BigDecimal oneDigit = new BigDecimal(value).round(new MathContext(1));
      return oneDigit.doubleValue() == value ? oneDigit : printed;
    }
    return printed;
  }
}
