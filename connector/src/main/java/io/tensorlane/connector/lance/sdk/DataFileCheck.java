package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.store.StoredFile;
import io.tensorlane.connector.lance.store.TableFolder;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.MalformedDataException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.lance.fragment.DataFile;

/**
 * Looks over a data file's size, footer and column metadata before Lance opens it. Lance reports
 * most damage among the values as an error, but aborts the process on damage in the metadata.
 */
final class DataFileCheck {
  private static final int FOOTER_BYTES = 40;
  private static final int MAGIC = 0x434e414c;
  private static final int TABLE_ENTRY_BYTES = 16;

  private final StoredFile stored;
  private final long size;

  private DataFileCheck(StoredFile stored) throws IOException {
    this.stored = stored;
    this.size = stored.size();
  }

  static MisreadFields run(TableLocation table, DataFile file) {
    TableFolder folder = TableFiles.folderOf(table, file).orElse(null);
    if (folder == null) {
      return MisreadFields.NONE;
    }
    String place = table + "/" + TableFiles.pathOf(file);
    try (StoredFile stored = folder.open(TableFiles.pathOf(file))) {
      return new DataFileCheck(stored).check(file);
    } catch (MalformedDataException e) {
      throw e.within(place);
    } catch (IOException e) {
      if (TableFiles.isKnownMissing(table, file)) {
        throw new MalformedDataException("this data file of the table is missing").within(place);
      }
      throw LanceException.of("read a file of", table, e);
    }
  }

  static MalformedDataException damaged(String fault) {
    return new MalformedDataException(
        "the data file is damaged: "
            + fault
            + ". Restore it, or read an earlier version of the table.");
  }

  private MisreadFields check(DataFile file) throws IOException {
    Long recorded = file.getFileSizeBytes();
    if (recorded != null && recorded > 0 && recorded != size) {
      throw damaged("it has %d bytes, and the manifest says %d".formatted(size, recorded));
    }
    ByteBuffer footer = read(size - FOOTER_BYTES, FOOTER_BYTES);
    if (footer.getInt(FOOTER_BYTES - Integer.BYTES) != MAGIC) {
      throw damaged("it does not end as a Lance file does");
    } else if (file.getFileMajorVersion() < 2) {
      return MisreadFields.NONE;
    }
    long firstColumn = footer.getLong();
    long columnTable = footer.getLong();
    long bufferTable = footer.getLong();
    int buffers = footer.getInt();
    int columns = footer.getInt();
    int version = footer.getShort() << Short.SIZE | footer.getShort();
    // Files of format 2.0 call themselves 0.3.
    boolean sameVersion =
        version == (file.getFileMajorVersion() << Short.SIZE | file.getFileMinorVersion())
            || (version == 3 && file.getFileMinorVersion() == 0);
    if (!sameVersion
        || buffers < 1
        || bufferTable != size - FOOTER_BYTES - (long) buffers * TABLE_ENTRY_BYTES
        || columnTable != bufferTable - (long) columns * TABLE_ENTRY_BYTES
        || IntStream.of(file.getColumnIndices()).anyMatch(column -> column >= columns)) {
      throw damaged("its footer contradicts itself or the manifest");
    }
    ColumnMetadataCheck metadata =
        new ColumnMetadataCheck(stored, file.getFileMinorVersion(), firstColumn);
    BitSet misread = new BitSet();
    ByteBuffer tail = read(firstColumn, size - firstColumn);
    try {
      for (long entry = columnTable; entry < size - FOOTER_BYTES; entry += TABLE_ENTRY_BYTES) {
        int at = Math.toIntExact(entry - firstColumn);
        long position = tail.getLong(at);
        long length = tail.getLong(at + Long.BYTES);
        if (entry < bufferTable) {
          ByteBuffer column =
              tail.slice(Math.toIntExact(position - firstColumn), Math.toIntExact(length));
          misread.set(
              (int) ((entry - columnTable) / TABLE_ENTRY_BYTES), !metadata.checkColumn(column));
        } else {
          metadata.checkBuffer(position, length);
        }
      }
    } catch (IndexOutOfBoundsException
        | BufferUnderflowException
        | ArithmeticException
        | EOFException e) {
      throw damaged("its column metadata runs out of bounds");
    }
    int[] indices = file.getColumnIndices();
    return new MisreadFields(
        IntStream.range(0, indices.length)
            .filter(i -> indices[i] >= 0 && misread.get(indices[i]))
            .mapToObj(i -> file.getFields()[i])
            .collect(Collectors.toSet()));
  }

  private ByteBuffer read(long position, long length) throws IOException {
    if (position < 0 || length < 0 || length > Integer.MAX_VALUE) {
      throw damaged("it is too short for its footer and metadata");
    }
    byte[] bytes = stored.from(position).readNBytes((int) length);
    if (bytes.length < length) {
      throw damaged("it shrank while it was read");
    }
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
