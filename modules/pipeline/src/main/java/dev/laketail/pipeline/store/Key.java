package dev.laketail.pipeline.store;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.laketail.pipeline.support.Sha256;
import java.util.Arrays;

/** An exact key: a kind, then the identifying bytes or, if they are long, their SHA-256. */
public final class Key implements Comparable<Key> {
  private static final int MAX_PLAIN_BYTES = 48;
  private static final int DIGESTED = 0x40;
  private static final Hasher64 HASHER = Hashing.komihash5_0();

  private final byte[] bytes;
  private final long hash;

  /** Takes what {@link #bytes} returned. */
  public Key(byte[] bytes) {
    this.bytes = bytes;
    this.hash = HASHER.hashBytesToLong(bytes);
  }

  /** Keys of different kinds, from 0 to 63, are never equal. */
  public static Key of(int kind, byte[] identity) {
    boolean digested = identity.length > MAX_PLAIN_BYTES;
    byte[] body = digested ? Sha256.of(identity) : identity;
    byte[] bytes = new byte[1 + body.length];
    bytes[0] = (byte) (digested ? kind | DIGESTED : kind);
    System.arraycopy(body, 0, bytes, 1, body.length);
    return new Key(bytes);
  }

  /** Returns the key of one of several things that share this key. */
  public Key numbered(int number) {
    byte[] numbered = Arrays.copyOf(bytes, bytes.length + Integer.BYTES);
    for (int i = 0; i < Integer.BYTES; i++) {
      numbered[bytes.length + i] = (byte) (number >>> (Byte.SIZE * i));
    }
    return new Key(numbered);
  }

  public int kind() {
    return bytes[0] & ~DIGESTED;
  }

  public byte[] bytes() {
    return bytes;
  }

  /** Uses the bits of the hash that the index does not. */
  public int shard(int shards) {
    return (int) ((hash & 0xffff) * shards) >>> 16;
  }

  public long hash() {
    return hash;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Key key && hash == key.hash && Arrays.equals(bytes, key.bytes);
  }

  @Override
  public int hashCode() {
    return (int) (hash >>> 16);
  }

  @Override
  public int compareTo(Key other) {
    return Arrays.compare(bytes, other.bytes);
  }
}
