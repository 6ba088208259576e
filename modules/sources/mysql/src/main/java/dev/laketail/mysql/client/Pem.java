package dev.laketail.mysql.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.laketail.core.LaketailException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads certificates and keys. No message repeats a path, which may be a pasted key. */
final class Pem {
  private static final Pattern KEY =
      Pattern.compile("-----BEGIN (RSA )?PRIVATE KEY-----([A-Za-z0-9+/=\\s]+)-----END");

  /** PKCS #8's version and the identifier of RSA, in DER. */
  private static final byte[] RSA = HexFormat.of().parseHex("020100300d06092a864886f70d0101010500");

  private Pem() {}

  static List<Certificate> certificates(String parameter, String file) {
    String fault = "holds no certificate. Give a file in PEM format.";
    try {
      List<Certificate> certificates =
          List.copyOf(
              CertificateFactory.getInstance("X.509")
                  .generateCertificates(new ByteArrayInputStream(read(parameter, file))));
      if (certificates.isEmpty()) {
        throw refusal(parameter, fault);
      }
      return certificates;
    } catch (CertificateException e) {
      throw refusal(parameter, fault);
    }
  }

  static PrivateKey key(String file, String algorithm) {
    String fault =
        "holds no unencrypted key that fits ssl-cert. `openssl pkcs8 -topk8 -nocrypt` converts a key.";
    Matcher pem = KEY.matcher(new String(read("ssl-key", file), ISO_8859_1));
    if (!pem.find()) {
      throw refusal("ssl-key", fault);
    }
    try {
      byte[] der = Base64.getMimeDecoder().decode(pem.group(2));
      return KeyFactory.getInstance(algorithm)
          .generatePrivate(new PKCS8EncodedKeySpec(pem.group(1) == null ? der : asPkcs8(der)));
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw refusal("ssl-key", fault);
    }
  }

  /** MySQL and Cloud SQL hand out PKCS #1 keys, which Java reads only inside PKCS #8. */
  private static byte[] asPkcs8(byte[] key) {
    int length = RSA.length + 4 + key.length;
    return ByteBuffer.allocate(4 + length)
        .putInt(0x3082_0000 | length) // A sequence with a length of two bytes.
        .put(RSA)
        .putInt(0x0482_0000 | key.length) // An octet string, likewise.
        .put(key)
        .array();
  }

  private static byte[] read(String parameter, String file) {
    try {
      return Files.readAllBytes(Path.of(file));
    } catch (IOException | InvalidPathException e) {
      throw refusal(parameter, "cannot be read. Check its path and its permissions.");
    }
  }

  private static LaketailException refusal(String parameter, String fault) {
    return new LaketailException(
        LaketailException.Kind.SETUP,
        "The file that the source's " + parameter + " names " + fault);
  }
}
