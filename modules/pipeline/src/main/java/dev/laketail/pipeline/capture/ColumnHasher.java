package dev.laketail.pipeline.capture;

import dev.laketail.core.Cells;
import dev.laketail.core.ValueType;
import dev.laketail.core.Values;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** HMAC-SHA-256 of a value's text, in hex, so that equal values still join across tables. */
public final class ColumnHasher {
  private static final String ALGORITHM = "HmacSHA256";

  private final Mac mac;

  ColumnHasher(String key) {
    try {
      mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(key.getBytes(StandardCharsets.UTF_8), ALGORITHM));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Tells keys apart, and is slow to guess a key from. */
  public static String fingerprint(String key) {
    byte[] salt = "laketail hash key".getBytes(StandardCharsets.UTF_8);
    try {
      return HexFormat.of()
          .formatHex(
              SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                  .generateSecret(new PBEKeySpec(key.toCharArray(), salt, 1000, 64))
                  .getEncoded());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Takes a cell that is a value or raw. */
  String hash(ValueType type, byte[] row, int cell) {
    boolean raw = Cells.isRaw(row, cell);
    if (raw || type.equals(ValueType.STRING) || type.equals(ValueType.BINARY)) {
      int at = raw ? Cells.rawText(row, cell) : cell;
      mac.update(row, Cells.valueStart(row, at), Cells.valueLength(row, at));
    } else if (type.kind() == ValueType.Kind.LIST) {
      mac.update(row, Cells.valueStart(row, cell), Cells.valueLength(row, cell));
    } else {
      Object value = Values.of(type, row, cell);
      String text = value instanceof BigDecimal decimal ? decimal.toPlainString() : exact(value);
      mac.update(text.getBytes(StandardCharsets.UTF_8));
    }
    return HexFormat.of().formatHex(mac.doFinal());
  }

  /** The decimal text of a float differs between Java versions; the hexadecimal one does not. */
  private static String exact(@Nullable Object value) {
    return value instanceof Float || value instanceof Double
        ? Double.toHexString(((Number) value).doubleValue())
        : String.valueOf(value);
  }
}
