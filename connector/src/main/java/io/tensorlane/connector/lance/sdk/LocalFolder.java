package io.tensorlane.connector.lance.sdk;

import io.tensorlane.format.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.lance.fragment.DataFile;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What can be seen and done in a table's folder beside the SDK, where that is a local one. */
final class LocalFolder {
  private static final Logger LOG = LoggerFactory.getLogger(LocalFolder.class);
  private static final String DATA = "data";

  private LocalFolder() {}

  /** Why no table was found. */
  static UsageException noTable(TableLocation table) {
    if (table.localFolder().filter(Files::notExists).isPresent()) {
      return new UsageException(
          "There is no Lance table at %s: the path does not exist.".formatted(table));
    }
    return new UsageException(
        "%s is not a Lance table: it holds no manifest under _versions. Give the table's own folder."
            .formatted(table));
  }

  /** Refuses to start a table among other data. What a failed or racing write has left is fine. */
  static void requireVacant(TableLocation table) {
    Path folder = table.localFolder().filter(Files::exists).orElse(null);
    if (folder == null) {
      return;
    } else if (!Files.isDirectory(folder)) {
      throw new UsageException("%s is a file, so it cannot become a Lance table.".formatted(table));
    }
    try (Stream<Path> entries = Files.list(folder)) {
      Optional<String> foreign =
          entries
              .map(entry -> entry.getFileName().toString())
              .filter(name -> !name.matches(DATA + "|[._].*"))
              .findAny();
      if (foreign.isPresent()) {
        throw new UsageException(
            "%s is not a Lance table, and holds other files such as '%s'. Write to a new or empty folder."
                .formatted(table, foreign.get()));
      }
    } catch (IOException e) {
      throw LanceException.of("list", table, e);
    }
  }

  static Optional<Path> dataFile(TableLocation table, DataFile file) {
    // A file with a base belongs to the table that this one was cloned from.
    return file.getBaseId().isPresent()
        ? Optional.empty()
        : table.localFolder().map(folder -> folder.resolve(DATA).resolve(file.getPath()));
  }

  /** Never throws, since it runs while another failure is on its way up. */
  static void delete(TableLocation table, DataFile file) {
    try {
      Optional<Path> path = dataFile(table, file);
      if (path.isPresent()) {
        Files.deleteIfExists(path.get());
      }
    } catch (IOException e) {
      LOG.warn("The unused file {} of {} could not be removed", file.getPath(), table, e);
    }
  }
}
