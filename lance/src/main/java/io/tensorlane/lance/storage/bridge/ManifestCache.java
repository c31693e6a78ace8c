package io.tensorlane.lance.storage.bridge;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** The latest manifests, because Lance takes three requests to read one. */
final class ManifestCache {
  private static final long MAX_BYTES = 32 << 20;

  interface Source {
    InputStream open() throws IOException;
  }

  /** A folder is one user's, so nobody gets what only another may read. */
  private record Key(UUID folder, String path, long length, long modified) {}

  /** The least recently used comes first. */
  private final Map<Key, byte[]> manifests = new LinkedHashMap<>(16, 0.75f, true);

  private long bytes;

  static boolean keeps(FileStatus file) {
    return isManifest(file.getPath()) && file.getLen() <= MAX_BYTES;
  }

  static boolean isManifest(Path file) {
    return file.getName().endsWith(".manifest");
  }

  byte[] get(UUID folder, FileStatus file, Source source) throws IOException {
    Key key = new Key(folder, file.getPath().toString(), file.getLen(), file.getModificationTime());
    byte[] content = find(key);
    if (content == null) {
      content = new byte[(int) file.getLen()];
      try (DataInputStream in = new DataInputStream(source.open())) {
        in.readFully(content);
      }
      keep(key, content);
    }
    return content;
  }

  private synchronized byte @Nullable [] find(Key key) {
    return manifests.get(key);
  }

  private synchronized void keep(Key key, byte[] content) {
    bytes += manifests.put(key, content) == null ? content.length : 0;
    for (Iterator<byte[]> oldest = manifests.values().iterator();
        bytes > MAX_BYTES;
        oldest.remove()) {
      bytes -= oldest.next().length;
    }
  }
}
