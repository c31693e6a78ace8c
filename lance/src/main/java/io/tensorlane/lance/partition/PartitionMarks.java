package io.tensorlane.lance.partition;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.datafile.FragmentFiles;
import io.tensorlane.lance.snapshot.SharedVersions;
import io.tensorlane.lance.snapshot.Snapshot;
import io.tensorlane.lance.workaround.SchemaExport;
import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.lance.fragment.DataFile;

/**
 * Says which partition a data file holds, in a folder that no other client looks at. A mark is
 * written after its file and before the commit. Its name is the file's, a dot and its own content
 * unless that is long, so that one listing gives the partitions of a table.
 */
public final class PartitionMarks {
  /** Stored tables hold the folder, and the form of a mark: JSON with a text for each field id. */
  public static final String FOLDER = "_partitions";

  private static final int MAX_NAME_BYTES = 240;
  private static final String TOO_LONG = "-";
  private static final ObjectMapper JSON = new ObjectMapper();

  private PartitionMarks() {}

  public static void record(
      TableHandle table, DataFile file, Partitioning columns, Partition partition) {
    ObjectNode mark = JSON.createObjectNode();
    IntStream.range(0, columns.fields().size())
        .forEach(
            i ->
                mark.put(Integer.toString(columns.fields().get(i).id()), partition.parts().get(i)));
    table.run(
        "record a partition in",
        () -> {
          byte[] content = JSON.writeValueAsBytes(mark);
          String name =
              file.getPath()
                  + "."
                  + Base64.getUrlEncoder().withoutPadding().encodeToString(content);
          table
              .folder()
              .orElseThrow()
              .write(
                  FOLDER
                      + "/"
                      + (name.length() <= MAX_NAME_BYTES ? name : file.getPath() + "." + TOO_LONG),
                  content);
        });
  }

  /** The partition of each fragment that is known to hold just one, by its id. */
  public static Map<Integer, Partition> of(Snapshot table) {
    return table.rows() == 0
            || Partitioning.of(table.fields()).isEmpty()
            || table.table().folder().isEmpty()
        ? Map.of()
        : SharedVersions.cached(
            table.version(),
            PartitionMarks.class,
            version -> version.table().call("list the partitions of", () -> of(version)));
  }

  /**
   * Whether it has partitions, or had them until another client replaced their column and so its
   * metadata.
   */
  public static boolean isOrWasPartitioned(Snapshot table) {
    return !Partitioning.of(table.fields()).isEmpty()
        || (table.table().folder().isPresent()
            && SharedVersions.cached(
                table.version(),
                Partitioning.class,
                version ->
                    version
                        .table()
                        .call("list the partitions of", () -> !marksOf(version).isEmpty())));
  }

  private static Map<Integer, Partition> of(OpenVersion version) throws IOException {
    List<PartitionField> fields = Partitioning.of(SchemaExport.withIds(version)).fields();
    Map<String, JsonNode> marks = marksOf(version);
    Map<Integer, Partition> partitions = new HashMap<>();
    version
        .fragments()
        .forEach(
            (id, fragment) -> {
              // A column that was updated in place lies in another file, which has no mark.
              List<JsonNode> parts =
                  fields.stream()
                      .flatMap(
                          field ->
                              fragment.getFiles().stream()
                                  .filter(
                                      file ->
                                          IntStream.of(file.getFields())
                                              .anyMatch(held -> held == field.id()))
                                  .map(
                                      file ->
                                          marks
                                              .getOrDefault(file.getPath(), JSON.missingNode())
                                              .path(Integer.toString(field.id()))))
                      .toList();
              if (parts.size() == fields.size()
                  && parts.stream().noneMatch(JsonNode::isMissingNode)) {
                partitions.put(id, new Partition(parts.stream().map(JsonNode::textValue).toList()));
              }
            });
    return partitions;
  }

  private static Map<String, JsonNode> marksOf(OpenVersion version) throws IOException {
    TableHandle table = version.table();
    Set<String> files = version.dataFiles().map(DataFile::getPath).collect(Collectors.toSet());
    Map<String, JsonNode> marks = new HashMap<>();
    for (TableHandle branch :
        Stream.concat(Stream.of(table), table.branches().ancestors(table.branch()).stream())
            .toList()) {
      for (String name : branch.folder().orElseThrow().list(FOLDER)) {
        String file = StringUtils.substringBeforeLast(name, ".");
        String content = StringUtils.substringAfterLast(name, ".");
        if (files.contains(file)) {
          marks.put(
              file,
              JSON.readTree(
                  content.equals(TOO_LONG)
                      ? FragmentFiles.read(
                          branch, FOLDER + "/" + name, mark -> mark.from(0).readAllBytes())
                      : Base64.getUrlDecoder().decode(content)));
        }
      }
    }
    return marks;
  }
}
