package io.tensorlane.lance.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tensorlane.lance.storage.bridge.Xml;
import io.tensorlane.lance.storage.s3.S3Client;
import io.tensorlane.lance.storage.s3.S3Request;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** The objects under a prefix. The root is empty for a whole bucket. */
record S3Folder(S3Client client, String root) implements TableFolder {
  private static final int FORBIDDEN = 403;
  private static final int NOT_FOUND = 404;
  private static final int MAX_DELETES = 1000;

  @Override
  public Kind kindOf(String path) throws IOException {
    if (path.isEmpty()) {
      return holdsAny(path) ? Kind.FOLDER : isObject(path) ? Kind.FILE : Kind.ABSENT;
    }
    return isObject(path) ? Kind.FILE : holdsAny(path) ? Kind.FOLDER : Kind.ABSENT;
  }

  @Override
  public List<String> list(String path) throws IOException {
    String prefix = prefixOf(path);
    return keys(Map.of("prefix", prefix, "delimiter", "/")).stream()
        .map(key -> key.substring(prefix.length()).replaceFirst("/$", ""))
        .distinct()
        .toList();
  }

  @Override
  public List<Entry> files(String path) throws IOException {
    List<Entry> files = new ArrayList<>();
    for (byte[] page : pages(Map.of("prefix", prefixOf(path)))) {
      List<String> keys = texts(page, "Key");
      List<String> sizes = texts(page, "Size");
      List<String> times = texts(page, "LastModified");
      for (int i = 0; i < keys.size(); i++) {
        if (!keys.get(i).endsWith("/")) {
          files.add(
              new Entry(
                  keys.get(i).substring(prefixOf("").length()),
                  Long.parseLong(sizes.get(i)),
                  Instant.parse(times.get(i))));
        }
      }
    }
    return files;
  }

  @Override
  public StoredFile open(String path) throws IOException {
    return new S3File(client, keyOf(path));
  }

  @Override
  public void write(String path, byte[] content) throws IOException {
    send(new S3Request("PUT", keyOf(path), Map.of()).with(content));
  }

  @Override
  public void write(String path, File content) throws IOException {
    send(
        new S3Request(
            "PUT", keyOf(path), Map.of(), Map.of(), BodyPublishers.ofFile(content.toPath())));
  }

  @Override
  public void deleteIfExists(String path) throws IOException {
    S3Request request = new S3Request("DELETE", keyOf(path), Map.of());
    HttpResponse<byte[]> answer = client.send(request);
    if (answer.statusCode() != NOT_FOUND) {
      requireSuccess(request, answer);
    }
  }

  @Override
  public void deleteTree(String path) throws IOException {
    List<String> keys = new ArrayList<>(keys(Map.of("prefix", prefixOf(path))));
    // Manifests are listed newest first, and an older one must never become the latest.
    Collections.reverse(keys);
    for (int from = 0; from < keys.size(); from += MAX_DELETES) {
      delete(keys.subList(from, Math.min(keys.size(), from + MAX_DELETES)));
    }
    if (!path.isEmpty() && keys.isEmpty()) {
      deleteIfExists(path);
    }
    if (!keyOf(path).isEmpty()) {
      // Hadoop's marker of a folder. A user may have no right to it, and it is no data.
      client.send(new S3Request("DELETE", prefixOf(path), Map.of()));
    }
  }

  @Override
  public void deleteAll() throws IOException {
    // Without its manifests, a half-removed table cannot be read.
    deleteTree("_versions");
    deleteTree("");
  }

  /** Whether the store is seen to replace an object that it was told to keep. */
  boolean ignoresConditions() throws IOException {
    String key = keyOf(".probe-" + UUID.randomUUID());
    S3Request create =
        new S3Request("PUT", key, Map.of()).with(new byte[1]).with("if-none-match", "*");
    if (!succeeded(client.send(create))) {
      return false;
    }
    boolean replaced = succeeded(client.send(create));
    client.send(new S3Request("DELETE", key, Map.of()));
    return replaced;
  }

  boolean holdsAny(String path) throws IOException {
    Map<String, String> query = Map.of("list-type", "2", "prefix", prefixOf(path), "max-keys", "1");
    return !texts(send(new S3Request("GET", "", query)), "Key").isEmpty();
  }

  static byte[] requireSuccess(S3Request request, HttpResponse<byte[]> answer) throws IOException {
    if (succeeded(answer)) {
      return answer.body();
    }
    String message =
        "S3 answered %d to %s: %s"
            .formatted(answer.statusCode(), request, Xml.reasonIn(answer.body()));
    throw answer.statusCode() == NOT_FOUND
        ? new FileNotFoundException(message)
        : new IOException(message);
  }

  private static boolean succeeded(HttpResponse<?> answer) {
    return answer.statusCode() / 100 == 2;
  }

  private boolean isObject(String path) throws IOException {
    if (keyOf(path).isEmpty()) {
      return false;
    }
    S3Request request = new S3Request("HEAD", keyOf(path), Map.of());
    HttpResponse<byte[]> answer = client.send(request);
    // A policy for all under the table's prefix does not cover the table's own name.
    if (answer.statusCode() == NOT_FOUND || (answer.statusCode() == FORBIDDEN && path.isEmpty())) {
      return false;
    }
    requireSuccess(request, answer);
    return !answer.headers().firstValue("Content-Type").orElse("").endsWith("-directory");
  }

  /** The keys and common prefixes of all pages, without the prefix itself. */
  private List<String> keys(Map<String, String> selection) throws IOException {
    List<String> keys = new ArrayList<>();
    for (byte[] page : pages(selection)) {
      Stream.concat(texts(page, "Key").stream(), texts(page, "Prefix").stream())
          .filter(key -> !key.equals(selection.get("prefix")))
          .forEach(keys::add);
    }
    return keys;
  }

  private List<byte[]> pages(Map<String, String> selection) throws IOException {
    Map<String, String> query = new HashMap<>(selection);
    query.put("list-type", "2");
    List<byte[]> pages = new ArrayList<>();
    while (true) {
      byte[] page = send(new S3Request("GET", "", query));
      pages.add(page);
      List<String> next = texts(page, "NextContinuationToken");
      if (next.isEmpty() || next.get(0).isEmpty()) {
        return pages;
      }
      query.put("continuation-token", next.get(0));
    }
  }

  private void delete(List<String> keys) throws IOException {
    StringBuilder objects = new StringBuilder(Xml.text("Quiet", true));
    keys.forEach(key -> objects.append(Xml.element("Object", Xml.text("Key", key))));
    byte[] result =
        send(
            new S3Request("POST", "", Map.of("delete", ""))
                .with(Xml.element("Delete", objects.toString()).getBytes(UTF_8)));
    if (!texts(result, "Code").isEmpty()) {
      throw new IOException("Some files are left in %s: %s".formatted(root, Xml.reasonIn(result)));
    }
  }

  private byte[] send(S3Request request) throws IOException {
    return requireSuccess(request, client.send(request));
  }

  private static List<String> texts(byte[] xml, String name) throws IOException {
    return Xml.texts(new ByteArrayInputStream(xml), name);
  }

  private String keyOf(String path) {
    return root.isEmpty() || path.isEmpty() ? root + path : root + "/" + path;
  }

  private String prefixOf(String path) {
    String key = keyOf(path);
    return key.isEmpty() ? "" : key + "/";
  }
}
