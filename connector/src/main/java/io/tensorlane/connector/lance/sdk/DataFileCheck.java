package io.tensorlane.connector.lance.sdk;

import static io.tensorlane.connector.lance.pages.FileMetadata.FOOTER_BYTES;
import static io.tensorlane.connector.lance.pages.FileMetadata.TABLE_ENTRY_BYTES;

import io.tensorlane.connector.lance.pages.FileMetadata;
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
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.lance.fragment.DataFile;

/**
 * Checks a data file's metadata before Lance opens it: by its checksum, or without one by its
 * shape. Lance aborts the process on damage there.
 */
final class DataFileCheck {
  private static final int MAGIC = 0x434e414c;

  private DataFileCheck() {}

  static CheckedFile run(TableLocation table, DataFile file) {
    TableFolder folder = TableFiles.folderOf(table, file).orElse(null);
    if (folder == null) {
      return CheckedFile.OPAQUE;
    }
    String path = TableFiles.pathOf(file);
    Checksum checksum = Checksums.find(table, folder, path).orElse(null);
    // A file gets its checksum once it has passed the other check.
    return TableFiles.read(
        table,
        folder,
        path,
        stored ->
            checksum == null
                ? checkShape(stored, file)
                : new CheckedFile(
                    Optional.of(
                        new FileMetadata(checksum.metadataStart(), checksum.readMetadata(stored))),
                    Set.of()));
  }

  static MalformedDataException damaged(String fault) {
    return new MalformedDataException(
        "the file is damaged: " + fault + ". Restore it, or read an earlier version of the table.");
  }

  static CheckedFile checkShape(StoredFile stored, DataFile file) throws IOException {
    long size = stored.size();
    Long recorded = file.getFileSizeBytes();
    if (recorded != null && recorded > 0 && recorded != size) {
      throw damaged("it has %d bytes, and the manifest says %d".formatted(size, recorded));
    }
    ByteBuffer footer = read(stored, size - FOOTER_BYTES, FOOTER_BYTES);
    if (footer.getInt(FOOTER_BYTES - Integer.BYTES) != MAGIC) {
      throw damaged("it does not end as a Lance file does");
    } else if (file.getFileMajorVersion() < 2) {
      return CheckedFile.OPAQUE;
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
    FileMetadata metadata =
        new FileMetadata(firstColumn, read(stored, firstColumn, size - firstColumn));
    ColumnMetadataCheck check =
        new ColumnMetadataCheck(stored, file.getFileMinorVersion(), firstColumn);
    BitSet misread = new BitSet();
    try {
      for (int column = 0; column < columns; column++) {
        misread.set(column, !check.checkColumn(metadata.column(column)));
      }
      metadata.buffers().forEach(buffer -> check.checkBuffer(buffer.position(), buffer.length()));
    } catch (IndexOutOfBoundsException
        | BufferUnderflowException
        | ArithmeticException
        | EOFException e) {
      throw damaged("its column metadata runs out of bounds");
    }
    int[] indices = file.getColumnIndices();
    return new CheckedFile(
        Optional.of(metadata),
        IntStream.range(0, indices.length)
            .filter(i -> indices[i] >= 0 && misread.get(indices[i]))
            .mapToObj(i -> file.getFields()[i])
            .collect(Collectors.toSet()));
  }

  static ByteBuffer read(StoredFile stored, long position, long length) throws IOException {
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
