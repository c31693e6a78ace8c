package io.tensorlane.connector.lance.sdk;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tensorlane.connector.lance.store.StoredFile;
import io.tensorlane.connector.lance.store.TableFolder;
import io.tensorlane.connector.lance.store.TableLocation;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.lance.Dataset;

/**
 * Tells whether a table holds a stream's batch. Of Lance's operations only a merge could record
 * that with the rows, and it fails every compaction under way. So an appended batch is recorded in
 * a file of the table's folder: as begun before its commit, and as landed after. A batch that
 * creates or replaces the table is recorded in the schema's metadata.
 */
final class StreamProgress {
  private static final ObjectMapper JSON = new ObjectMapper();

  // Stored tables hold these names, so none may change.
  private static final String FOLDER = "_tensorlane/streams/";
  private static final String BATCH = "batch";
  private static final String LANDED = "landed";
  private static final String AFTER_VERSION = "afterVersion";
  private static final String FILES = "files";

  private final TableLocation table;
  private final Epoch epoch;
  private final String path;

  StreamProgress(TableLocation table, Epoch epoch) {
    this.table = table;
    this.epoch = epoch;
    this.path = FOLDER + epoch.query() + ".json";
  }

  boolean holdsBatch(Dataset latest) {
    if (epoch.isIn(TableMetadata.of(table, latest))) {
      return true;
    }
    JsonNode last = read();
    long batch = last.path(BATCH).asLong(-1);
    // Spark begins a batch only once the one before has landed.
    return batch > epoch.number()
        || (batch == epoch.number() && (last.path(LANDED).asBoolean() || hasLanded(last, latest)));
  }

  /** An earlier attempt stays listed, since its commit may still be on its way. */
  void begin(Dataset latest, WrittenFragments written) {
    ObjectNode last = read();
    ObjectNode begun =
        last.path(BATCH).asLong(-1) == epoch.number()
            ? last
            : JSON.createObjectNode().put(BATCH, epoch.number());
    begun.withArray(FILES).add(written.files().get(0).getPath());
    write(begun.put(AFTER_VERSION, latest.version()));
  }

  void finish() {
    if (read().path(BATCH).asLong(-1) == epoch.number()) {
      write(JSON.createObjectNode().put(BATCH, epoch.number()).put(LANDED, true));
    }
  }

  private boolean hasLanded(JsonNode begun, Dataset latest) {
    Set<String> files = new HashSet<>();
    begun.path(FILES).forEach(file -> files.add(file.asText()));
    boolean complete = true;
    for (long number = begun.path(AFTER_VERSION).asLong() + 1;
        number <= latest.version();
        number++) {
      try (Dataset version = Datasets.checkOut(table, latest, number).orElse(null)) {
        complete &= version != null;
        if (version != null
            && Fragments.of(table, version).values().stream()
                .flatMap(fragment -> fragment.getFiles().stream())
                .anyMatch(file -> files.contains(file.getPath()))) {
          return true;
        }
      }
    }
    if (!complete) {
      throw new LanceException(
          "The stream stopped while it committed batch %d to %s, and the versions that would show whether that landed were vacuumed. Look for the batch's rows. Then add \"%s\":true to the table's file %s if they are there, or remove that file if not."
              .formatted(epoch.number(), table, LANDED, path));
    }
    return false;
  }

  private ObjectNode read() {
    try {
      TableFolder folder = table.folder().orElse(null);
      if (folder == null || folder.kindOf(path) == TableFolder.Kind.ABSENT) {
        return JSON.createObjectNode();
      }
      try (StoredFile file = folder.open(path)) {
        return JSON.readValue(file.from(0).readAllBytes(), ObjectNode.class);
      }
    } catch (IOException e) {
      throw LanceException.of("read the file %s of".formatted(path), table, e);
    }
  }

  private void write(JsonNode progress) {
    try {
      table
          .folder()
          .orElseThrow(() -> Transactions.needsFolder(table, "A stream cannot append to"))
          .write(path, JSON.writeValueAsBytes(progress));
    } catch (IOException e) {
      throw LanceException.of("record the stream's batch in", table, e);
    }
  }
}
