package io.tensorlane.connector.tfrecord;

import io.tensorlane.format.MalformedDataException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;

/** Reads and writes the small files that describe the shards beside them. */
final class SideFiles {
  private static final int MAX_BYTES = 64 << 20;

  private SideFiles() {}

  /** The name stays text, whatever colons it has. */
  static Path in(Path folder, String name) {
    return new Path(folder, new Path(null, null, "./" + name));
  }

  /** Empty if there is none, or none that this user may see. */
  static Optional<byte[]> read(Path file, Configuration hadoop) {
    try (InputStream in = HadoopFile.fileSystem(file, hadoop).open(file)) {
      byte[] content = in.readNBytes(MAX_BYTES);
      if (in.read() >= 0) {
        throw new MalformedDataException("it is larger than 64 MB.");
      }
      return Optional.of(content);
    } catch (FileNotFoundException | AccessDeniedException | AccessControlException absent) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void write(Path file, byte[] content, Configuration hadoop) throws IOException {
    try (OutputStream out =
        QuickLocalFileSystem.replacing(HadoopFile.fileSystem(file, hadoop)).create(file)) {
      out.write(content);
    }
  }

  /** Replaces a file of that name. */
  static void move(FileSystem files, Path from, Path to) throws IOException {
    if (!files.rename(from, to)
        && !(files.exists(from) && files.delete(to, false) && files.rename(from, to))) {
      throw new IOException("%s could not be renamed to %s.".formatted(from, to));
    }
  }
}
