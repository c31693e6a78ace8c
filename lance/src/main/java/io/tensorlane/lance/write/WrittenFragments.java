package io.tensorlane.lance.write;

import io.tensorlane.lance.LanceException;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.datafile.FragmentFiles;
import io.tensorlane.lance.jni.ArrowMemory;
import io.tensorlane.lance.snapshot.Fragments;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.lance.Fragment;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;

/**
 * Fragments whose files exist, and that no version holds yet. Not a record, which Kryo would
 * refuse.
 */
public final class WrittenFragments implements Serializable {
  public static final WrittenFragments NONE = new WrittenFragments(List.of());

  private static final long serialVersionUID = 1L;

  private final ArrayList<FragmentMetadata> fragments;

  WrittenFragments(List<FragmentMetadata> fragments) {
    this.fragments = new ArrayList<>(fragments);
  }

  public static WrittenFragments of(Stream<WrittenFragments> parts) {
    return new WrittenFragments(parts.flatMap(part -> part.fragments.stream()).toList());
  }

  /** Writes the values of the only column as they are, with none of a task's checks. */
  public static WrittenFragments of(FileSpec files, FieldVector values) {
    VectorSchemaRoot batch =
        new VectorSchemaRoot(files.schema(), List.of(values), values.getValueCount());
    return new WrittenFragments(
        files
            .table()
            .call(
                "write to",
                () ->
                    Fragment.write()
                        .datasetUri(files.table().address().uri())
                        .allocator(ArrowMemory.root())
                        .data(batch)
                        .writeParams(FragmentWriter.params(files, Map.of()))
                        .execute()));
  }

  public long rows() {
    return fragments.stream().mapToLong(FragmentMetadata::getPhysicalRows).sum();
  }

  public long bytes() {
    return FragmentFiles.bytes(files());
  }

  /** Removes the files where that is possible. No version may hold them. */
  public void discard(TableHandle table) {
    files().forEach(file -> FragmentFiles.delete(table, file));
  }

  public WrittenFragments numberedFrom(int firstId) {
    return new WrittenFragments(
        IntStream.range(0, fragments.size())
            .mapToObj(
                i -> Fragments.with(fragments.get(i), firstId + i, fragments.get(i).getFiles()))
            .toList());
  }

  public int fragmentCount() {
    return fragments.size();
  }

  /** False if there are none. */
  public boolean isIn(OpenVersion version) {
    Set<String> own = files().stream().map(DataFile::getPath).collect(Collectors.toSet());
    return version.dataFiles().anyMatch(file -> own.contains(file.getPath()));
  }

  /** A table that was dropped and made again meanwhile has lost them. */
  public void requireFiles(TableHandle table) {
    if (files().stream().anyMatch(file -> FragmentFiles.isKnownMissing(table, file))) {
      throw LanceException.dropped(table);
    }
  }

  public List<FragmentMetadata> fragments() {
    return fragments;
  }

  public List<DataFile> files() {
    return fragments.stream().flatMap(fragment -> fragment.getFiles().stream()).toList();
  }
}
