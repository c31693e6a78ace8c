package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.StoredFile;
import io.tensorlane.connector.lance.store.TableFolder;
import io.tensorlane.connector.lance.store.TableLocation;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * What a version's manifest holds and the SDK does not tell.
 *
 * @param writerFlags the features that a writer must know
 * @param maxFragmentId the highest id that is in use, was once, or is reserved, or else -1
 */
record ManifestFile(long writerFlags, long maxFragmentId) {
  private static final int FOOTER_BYTES = 16;
  private static final int WRITER_FLAGS = 10;
  private static final int MAX_FRAGMENT_ID = 11;

  /** Empty on a store that only Lance can reach. */
  static Optional<ManifestFile> read(TableLocation table, long version) {
    return table.folder().map(folder -> read(table, folder, version));
  }

  private static ManifestFile read(TableLocation table, TableFolder folder, long version) {
    // The newer names count down from 2^64 - 1.
    String newer = "_versions/" + Long.toUnsignedString(-1 - version) + ".manifest";
    String older = "_versions/" + version + ".manifest";
    try (StoredFile file =
        folder.open(folder.kindOf(newer) == TableFolder.Kind.FILE ? newer : older)) {
      long start = bytes(file, file.size() - FOOTER_BYTES, Long.BYTES).getLong();
      int length = bytes(file, start, Integer.BYTES).getInt();
      return parse(bytes(file, start + Integer.BYTES, length));
    } catch (IOException | BufferUnderflowException | IllegalArgumentException e) {
      throw LanceException.of("read the manifest of version %d of".formatted(version), table, e);
    }
  }

  /** Lance has parsed the same protobuf message before. */
  private static ManifestFile parse(ByteBuffer message) {
    Map<Long, Long> numbers = new HashMap<>();
    while (message.hasRemaining()) {
      long tag = varint(message);
      switch ((int) tag & 7) {
        case 0 -> numbers.put(tag >>> 3, varint(message));
        case 1 -> message.getLong();
        case 5 -> message.getInt();
        default -> {
          int length = (int) varint(message);
          message.position(message.position() + length);
        }
      }
    }
    return new ManifestFile(
        numbers.getOrDefault((long) WRITER_FLAGS, 0L),
        numbers.getOrDefault((long) MAX_FRAGMENT_ID, -1L));
  }

  private static long varint(ByteBuffer bytes) {
    long value = 0;
    byte next = -1;
    for (int shift = 0; next < 0; shift += 7) {
      next = bytes.get();
      value |= (next & 0x7fL) << shift;
    }
    return value;
  }

  private static ByteBuffer bytes(StoredFile file, long position, int length) throws IOException {
    return ByteBuffer.wrap(file.from(position).readNBytes(length)).order(ByteOrder.LITTLE_ENDIAN);
  }
}
