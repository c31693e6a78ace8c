package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.lance.pages.FileMetadata;
import io.tensorlane.connector.lance.pages.PageRepair;
import io.tensorlane.connector.lance.store.TableFolder;
import io.tensorlane.connector.lance.store.TableLocation;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.fragment.DataFile;

/** What is done with a data file after Lance has written it, and before any version holds it. */
final class NewFile {
  private final TableLocation table;
  private final TableFolder folder;
  private final List<Field> columns;
  private final String path;
  private DataFile file;

  private NewFile(TableLocation table, TableFolder folder, DataFile file, List<Field> columns) {
    this.table = table;
    this.folder = folder;
    this.file = file;
    this.columns = columns;
    this.path = TableFiles.pathOf(file);
  }

  /**
   * Mends the pages that Lance would misread, and records the checksum. Gives the file as it is
   * then.
   */
  static DataFile seal(TableLocation table, DataFile file, List<Field> columns) {
    return table
        .folder()
        .map(folder -> new NewFile(table, folder, file, columns).seal())
        .orElse(file);
  }

  private DataFile seal() {
    CheckedFile checked = check();
    if (file.getFileMinorVersion() > 0 && repair(checked.metadata().orElseThrow())) {
      checked = check();
    }
    checked.requireReadable(columns);
    Checksums.record(table, path, checked.metadata().orElseThrow().buffers().get(0).position());
    return file;
  }

  private CheckedFile check() {
    return TableFiles.read(table, folder, path, stored -> DataFileCheck.checkShape(stored, file));
  }

  private boolean repair(FileMetadata metadata) {
    Map<Integer, Field> byId = FieldIds.byId(columns);
    Map<Integer, Field> leaves = new HashMap<>();
    for (int i = 0; i < file.getFields().length; i++) {
      if (file.getColumnIndices()[i] >= 0) {
        leaves.put(file.getColumnIndices()[i], byId.get(file.getFields()[i]));
      }
    }
    return TableFiles.read(
        table,
        folder,
        path,
        stored -> {
          PageRepair repair = new PageRepair(stored, metadata, leaves, file.getFileMinorVersion());
          if (repair.isNeeded()) {
            replaceBy(repair);
          }
          return repair.isNeeded();
        });
  }

  private void replaceBy(PageRepair repair) throws IOException {
    Path copy = Files.createTempFile("tensorlane-", ".lance");
    try {
      try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(copy))) {
        repair.writeTo(out);
      }
      folder.write(path, copy.toFile());
      file =
          new DataFile(
              file.getPath(),
              file.getFields(),
              file.getColumnIndices(),
              file.getFileMajorVersion(),
              file.getFileMinorVersion(),
              Files.size(copy),
              null);
    } finally {
      Files.delete(copy);
    }
  }
}
