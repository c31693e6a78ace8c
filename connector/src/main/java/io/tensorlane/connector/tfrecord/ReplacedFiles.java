package io.tensorlane.connector.tfrecord;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.UsageException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files that one overwrite replaces. No file system swaps many files at once, so from just
 * before the new ones appear until the old ones have gone, a marker lies beside the old ones. It is
 * listed like data, and fails the read that would otherwise give the rows of both.
 */
final class ReplacedFiles {
  private static final Logger LOG = LoggerFactory.getLogger(ReplacedFiles.class);
  private static final String MARKER = "part-unfinished-overwrite-";
  private static final Pattern COMMITTERS_FOLDER =
      Pattern.compile("(_temporary|\\.spark-staging|__magic).*");
  private static final int THREADS = 16;

  private interface FileAction {
    void apply(Path file) throws IOException;
  }

  private final FileSystem files;
  private final Path output;
  private final Path success;
  private final String jobId;
  private final List<Path> roots = new ArrayList<>();
  private Listing old = new Listing();
  private List<Path> markers = List.of();
  private boolean hadSuccess;
  private boolean published;

  ReplacedFiles(FileSystem files, Path output, String jobId) {
    this.files = files;
    this.output = files.makeQualified(output);
    this.success = new Path(this.output, FileOutputCommitter.SUCCEEDED_FILE_NAME);
    this.jobId = jobId;
  }

  /** For each file that a read has listed. */
  static void requireNoMarker(Path file) {
    if (file.getName().startsWith(MARKER)) {
      throw new UnfitDataException(
              explanation(file.getName().substring(MARKER.length()).replaceFirst("\\..*", "")))
          .within(file.getParent().toString());
    }
  }

  /** Takes note of a folder whose content is to be replaced. */
  void add(Path folder) throws IOException {
    if (files.getFileStatus(folder).isFile()) {
      throw new UsageException(
          "Cannot overwrite %s, because it is a file, which would have to be deleted before the new folder is written. Delete it, or write to another path."
              .formatted(folder));
    }
    // Hadoop's committer would publish what a killed job has left here.
    files.delete(new Path(folder, FileOutputCommitter.PENDING_DIR_NAME + "/0"), true);
    roots.add(folder);
  }

  /** Some committers have published the new files already, so their paths are given. */
  void beginCommit(Set<String> newFiles) throws IOException {
    old = list();
    old.entries.removeIf(
        file -> isOwn(file) || file.equals(success) || newFiles.contains(file.toUri().getPath()));
    Map<Path, Path> byFolder = new HashMap<>();
    for (Path file : old.entries) {
      if (!file.getName().startsWith("_") && !file.getName().startsWith(".")) {
        // With the suffix of the data, the marker also matches a glob for it.
        byFolder.computeIfAbsent(
            file.getParent(),
            folder -> new Path(folder, MARKER + jobId + file.getName().replaceFirst("^[^.]*", "")));
      }
    }
    markers = List.copyOf(byFolder.values());
    hadSuccess = files.delete(success, false);
    forEach(
        markers,
        marker -> {
          try (OutputStream out = files.create(marker)) {
            out.write(explanation(jobId).getBytes(UTF_8));
          }
        });
    // The commit would otherwise put new files behind a link.
    forEach(old.links, this::delete);
  }

  /** Comes first where new files have the names of old ones. */
  void deleteOld() throws IOException {
    published = true;
    forEach(old.entries, this::delete);
    old.entries.clear();
  }

  void finishCommit(boolean marksSuccess) throws IOException {
    deleteOld();
    forEach(markers, this::delete);
    for (List<Path> level : old.foldersByDepth.descendingMap().values()) {
      forEach(level, this::deleteIfEmpty);
    }
    if (marksSuccess && !files.exists(success)) {
      files.create(success).close();
    }
  }

  /** Takes back what a failed commit has published, if the old files are still whole. */
  void abort() {
    if (published) {
      return;
    }
    try {
      forEach(
          list().entries.stream()
              .filter(file -> isOwn(file) && !file.getName().startsWith(MARKER))
              .toList(),
          this::delete);
      forEach(markers, this::delete);
      if (hadSuccess) {
        files.create(success).close();
      }
    } catch (IOException e) {
      LOG.warn(
          "The files of the failed overwrite {} could not be removed from {}.", jobId, output, e);
    }
  }

  private static String explanation(String jobId) {
    return "an overwrite is committing, or was stopped as it did, so the folder may hold both old and new rows. Read again when it has finished, or run it again. Its files have %s in their names, and it deletes the others only once all its own are in place."
        .formatted(jobId);
  }

  private boolean isOwn(Path file) {
    return file.getName().contains(jobId);
  }

  private Listing list() throws IOException {
    Listing listing = new Listing();
    for (Path root : roots) {
      listing.add(root);
    }
    return listing;
  }

  private void delete(Path file) throws IOException {
    if (!files.delete(file, true) && files.exists(file)) {
      throw new IOException("The overwrite of %s could not delete %s.".formatted(output, file));
    }
  }

  private void deleteIfEmpty(Path folder) {
    try {
      if (!folder.equals(output) && files.listStatus(folder).length == 0) {
        files.delete(folder, false);
      }
    } catch (IOException goneOrFilled) {
      LOG.debug("{} is left as it is.", folder, goneOrFilled);
    }
  }

  /** On several threads, because an object store takes long over each request. */
  private static void forEach(Collection<Path> paths, FileAction action) throws IOException {
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try {
      List<Callable<Path>> calls =
          paths.stream()
              .<Callable<Path>>map(
                  path ->
                      () -> {
                        action.apply(path);
                        return path;
                      })
              .toList();
      for (Future<Path> call : threads.invokeAll(calls)) {
        call.get();
      }
    } catch (ExecutionException e) {
      throw new IOException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("The overwrite was interrupted.", e);
    } finally {
      threads.shutdown();
    }
  }

  /** All that lies in some folders, but for the unfinished files of jobs. */
  private final class Listing {
    final Set<Path> entries = new HashSet<>();
    final TreeMap<Integer, List<Path>> foldersByDepth = new TreeMap<>();

    /** Links to folders, whose content is not ours to delete. */
    final Set<Path> links = new HashSet<>();

    void add(Path folder) throws IOException {
      foldersByDepth.computeIfAbsent(folder.depth(), depth -> new ArrayList<>()).add(folder);
      for (FileStatus entry : files.listStatus(folder)) {
        Path path = entry.getPath();
        if (!entry.isDirectory()) {
          entries.add(path);
        } else if (files instanceof LocalFileSystem local
            && java.nio.file.Files.isSymbolicLink(local.pathToFile(path).toPath())) {
          links.add(path);
        } else if (!COMMITTERS_FOLDER.matcher(path.getName()).matches()) {
          add(path);
        }
      }
    }
  }
}
