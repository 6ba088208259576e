package dev.laketail.lake.parquet;

import com.github.luben.zstd.EndDirective;
import com.github.luben.zstd.ZstdCompressCtx;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.bytes.BytesInput;

/** Compresses a page while it is written, so that a huge value is never copied whole. */
final class PageBuffer {
  private static final int STAGE_BYTES = 128 << 10;

  /** Beyond this a page holds a huge value, and the heap is needed for the value itself. */
  private static final int HEAP_PAGE_BYTES = 16 << 20;

  /** Higher levels take twice the time to save a few percent. */
  private static final int ZSTD_LEVEL = 1;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final ZstdCompressCtx zstd = new ZstdCompressCtx();
  private final byte[] stage = new byte[STAGE_BYTES + Long.BYTES];
  private final ByteBuffer input = ByteBuffer.allocateDirect(stage.length);
  private final ByteBuffer output = ByteBuffer.allocateDirect(STAGE_BYTES);
  private List<BytesInput> pieces = new ArrayList<>();
  private int staged;
  private int compressedInput;

  void start() {
    zstd.reset();
    zstd.setLevel(ZSTD_LEVEL).setChecksum(true);
    pieces = new ArrayList<>();
    staged = 0;
    compressedInput = 0;
  }

  /** Writes the low bytes of a number, least significant first. */
  void writeNumber(long value, int bytes) {
    if (staged >= STAGE_BYTES) {
      compress(EndDirective.CONTINUE);
    }
    LONGS.set(stage, staged, value);
    staged += bytes;
  }

  void write(byte[] bytes, int offset, int length) {
    int end = offset + length;
    while (end - offset > stage.length - staged) {
      int part = stage.length - staged;
      System.arraycopy(bytes, offset, stage, staged, part);
      staged += part;
      offset += part;
      compress(EndDirective.CONTINUE);
    }
    System.arraycopy(bytes, offset, stage, staged, end - offset);
    staged += end - offset;
  }

  int uncompressedBytes() {
    return Math.addExact(compressedInput, staged);
  }

  BytesInput finish() {
    compress(EndDirective.END);
    BytesInput page = BytesInput.concat(pieces);
    pieces = List.of();
    return page;
  }

  private void compress(EndDirective directive) {
    input.clear().put(stage, 0, staged).flip();
    compressedInput = uncompressedBytes();
    staged = 0;
    boolean done;
    do {
      boolean flushed = zstd.compressDirectByteBufferStream(output.clear(), input, directive);
      done = directive == EndDirective.END ? flushed : !input.hasRemaining();
      int length = output.flip().remaining();
      ByteBuffer piece =
          compressedInput < HEAP_PAGE_BYTES
              ? ByteBuffer.allocate(length)
              : ByteBuffer.allocateDirect(length);
      pieces.add(BytesInput.from(piece.put(output).flip()));
    } while (!done);
  }
}
