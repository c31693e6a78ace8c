package io.tensorlane.connector.tfrecord;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Hadoop's local file system, except that it sets no permission that a file already has. Without
 * its native library, which Spark does not ship, Hadoop starts a {@code chmod} process for each
 * file and folder that it creates.
 */
final class QuickLocalFileSystem extends RawLocalFileSystem {
  private QuickLocalFileSystem() {}

  /** A subclass of Hadoop's may do more, so it is left alone. */
  static boolean standsFor(FileSystem files) {
    FileSystem raw =
        files.getClass() == LocalFileSystem.class
            ? ((LocalFileSystem) files).getRawFileSystem()
            : files;
    return raw.getClass() == RawLocalFileSystem.class
        && FileSystems.getDefault().supportedFileAttributeViews().contains("posix");
  }

  /** One that creates the same files, checksum files included, or else the given one itself. */
  static FileSystem replacing(FileSystem files) throws IOException {
    if (!standsFor(files)) {
      return files;
    }
    FileSystem raw = new QuickLocalFileSystem();
    FileSystem quick = files instanceof LocalFileSystem ? new LocalFileSystem(raw) : raw;
    quick.setConf(files.getConf());
    quick.initialize(files.getUri(), files.getConf());
    return quick;
  }

  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    String present =
        PosixFilePermissions.toString(Files.getPosixFilePermissions(pathToFile(path).toPath()));
    if (!present.equals(permission.toString())) {
      super.setPermission(path, permission);
    }
  }
}
