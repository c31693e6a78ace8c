package io.tensorlane.connector.lance.sdk;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tensorlane.connector.lance.store.StoredFile;
import io.tensorlane.connector.lance.store.TableFolder;
import io.tensorlane.connector.lance.store.TableLocation;
import java.io.IOException;
import java.util.HashSet;
import java.util.OptionalLong;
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

  /** As many as Spark keeps in a checkpoint. */
  private static final int KEPT_BATCHES = 100;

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
    ArrayNode recent = read();
    for (int i = 0; i < recent.size(); i++) {
      JsonNode batch = recent.get(i);
      // A batch without rows has no record, and stands or falls with the next.
      if (batch.path(BATCH).asLong() >= epoch.number()) {
        // Spark begins a batch only once the one before has landed.
        return holds(batch, batch.path(LANDED).asBoolean() || i < recent.size() - 1, latest);
      }
    }
    return false;
  }

  /** An earlier attempt stays listed, since its commit may still be on its way. */
  void begin(Dataset latest, WrittenFragments written) {
    ArrayNode recent = JSON.createArrayNode();
    ObjectNode begun = JSON.createObjectNode().put(BATCH, epoch.number());
    for (JsonNode batch : read()) {
      if (batch.path(BATCH).asLong() < epoch.number()) {
        recent.add(batch);
      } else if (batch.path(BATCH).asLong() == epoch.number() && !batch.has(LANDED)) {
        begun = (ObjectNode) batch;
      }
    }
    if (recent.size() >= KEPT_BATCHES) {
      recent.remove(0);
    }
    begun.withArray(FILES).add(written.files().get(0).getPath());
    write(recent.add(begun.put(AFTER_VERSION, latest.version())));
  }

  void finish() {
    ArrayNode recent = read();
    if (recent.path(recent.size() - 1) instanceof ObjectNode last
        && last.path(BATCH).asLong() == epoch.number()) {
      last.put(LANDED, true);
      write(recent);
    }
  }

  /** This file is no part of a version, so a restore undoes a batch without changing it. */
  private boolean holds(JsonNode batch, boolean landed, Dataset latest) {
    if (isIn(batch, latest)) {
      return true;
    }
    OptionalLong restored =
        Operations.oldestRestoredSince(table, latest, batch.path(AFTER_VERSION).asLong());
    return (landed && restored.isEmpty())
        || hasLanded(batch, latest, restored.orElse(latest.version()));
  }

  private boolean isIn(JsonNode batch, Dataset version) {
    Set<String> files = new HashSet<>();
    batch.path(FILES).forEach(file -> files.add(file.asText()));
    return Fragments.of(table, version).values().stream()
        .flatMap(fragment -> fragment.getFiles().stream())
        .anyMatch(file -> files.contains(file.getPath()));
  }

  private boolean hasLanded(JsonNode begun, Dataset latest, long byVersion) {
    boolean complete = true;
    for (long number = begun.path(AFTER_VERSION).asLong() + 1; number <= byVersion; number++) {
      try (Dataset version = Datasets.checkOut(table, latest, number).orElse(null)) {
        complete &= version != null;
        if (version != null && isIn(begun, version)) {
          return true;
        }
      }
    }
    if (!complete) {
      throw new LanceException(
          "The stream gives batch %d to %s again, and the versions that would show whether the table holds it were vacuumed. Look for the batch's rows. If they are there, add \"%s\":true to its record in the table's file %s. If not, remove that record."
              .formatted(epoch.number(), table, LANDED, path));
    }
    return false;
  }

  private ArrayNode read() {
    try {
      TableFolder folder = table.folder().orElse(null);
      if (folder == null || folder.kindOf(path) == TableFolder.Kind.ABSENT) {
        return JSON.createArrayNode();
      }
      try (StoredFile file = folder.open(path)) {
        return JSON.readValue(file.from(0).readAllBytes(), ArrayNode.class);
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
