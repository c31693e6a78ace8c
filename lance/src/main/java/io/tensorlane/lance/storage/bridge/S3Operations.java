package io.tensorlane.lance.storage.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.net.URLDecoder;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** The S3 requests that Lance makes. */
record S3Operations(Exchange request, Mount mount) {
  private static final Pattern RANGE = Pattern.compile("bytes=(\\d{0,18})-(\\d{0,18})");
  private static final DateTimeFormatter HTTP_DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
          .withZone(ZoneOffset.UTC);
  private static final int WHOLE = 200;
  private static final int PARTIAL = 206;

  private record Range(long start, long end, int status) {}

  void run() throws IOException, InterruptedException {
    Optional<String> upload = request.parameter("uploadId");
    if (upload.isPresent()) {
      continueUpload(upload.get());
    } else if (request.key().isEmpty()) {
      switch (request.method()) {
        case "GET" -> request.answer(Listing.of(request, folder()));
        case "POST" -> deleteAll();
        default -> throw unknown();
      }
    } else {
      Path file = folder().pathOf(request.key());
      switch (request.method()) {
        case "HEAD" -> head(file);
        case "GET" -> get(file);
        case "PUT" -> put(file);
        case "POST" -> startUpload(file);
        case "DELETE" -> {
          folder().delete(file);
          request.answer();
        }
        default -> throw unknown();
      }
    }
  }

  static String etagOf(FileStatus file) {
    return "\"" + file.getLen() + "-" + file.getModificationTime() + "\"";
  }

  private void head(Path file) throws IOException {
    request.setHeader("Content-Length", Long.toString(describe(file).getLen()));
    request.answer();
  }

  private void get(Path path) throws IOException {
    if (!folder().isImmutable(path)) {
      FileStatus file = describe(path);
      Range range = rangeOf(path, file.getLen());
      folder().read(file, range.start(), range.end(), () -> startBody(range));
      return;
    }
    // Lance needs neither a tag nor a date here, which would take a request to the NameNode.
    try (OpenFile file = folder().openImmutable(path)) {
      Range range = rangeOf(path, file.length());
      file.copy(range.start(), range.end(), () -> startBody(range));
    } catch (IOException e) {
      // The stream may know only blocks that have moved or gone.
      folder().forget(path);
      throw e;
    }
  }

  private Range rangeOf(Path path, long length) throws Refusal {
    Optional<String> range = request.header("Range");
    long start = 0;
    long end = length;
    if (range.isPresent()) {
      Matcher bounds = RANGE.matcher(range.get());
      if (!bounds.matches() || range.get().equals("bytes=-")) {
        throw unknown();
      } else if (bounds.group(1).isEmpty()) {
        start = Math.max(0, end - Long.parseLong(bounds.group(2)));
      } else {
        start = Long.parseLong(bounds.group(1));
        end = bounds.group(2).isEmpty() ? end : Math.min(end, Long.parseLong(bounds.group(2)) + 1);
      }
      if (start >= end) {
        throw new Refusal(
            Refusal.BAD_RANGE,
            "%s has %d bytes, and so not the %s".formatted(path, length, range.get()));
      }
      request.setHeader("Content-Range", "bytes " + start + "-" + (end - 1) + "/" + length);
    }
    return new Range(start, end, range.isPresent() ? PARTIAL : WHOLE);
  }

  private OutputStream startBody(Range range) throws IOException {
    return request.startBody(range.status(), range.end() - range.start());
  }

  private void put(Path file) throws IOException {
    boolean replace = request.header("If-None-Match").isEmpty();
    Optional<String> source = copySource();
    String own = request.bucket() + "/";
    request.setHeader("ETag", "\"new\"");
    if (source.isEmpty()) {
      folder().write(file, request.body(), replace);
      request.answer();
    } else if (source.get().startsWith(own)) {
      folder().copy(folder().pathOf(source.get().substring(own.length())), file, replace);
      request.answer(Xml.element("CopyObjectResult"));
    } else {
      throw new Refusal(Refusal.FORBIDDEN, "The source of a copy lies outside the table");
    }
  }

  private Optional<String> copySource() throws Refusal {
    try {
      return request.header("x-amz-copy-source").map(name -> URLDecoder.decode(name, UTF_8));
    } catch (IllegalArgumentException badEscape) {
      throw unknown();
    }
  }

  private void deleteAll() throws IOException {
    if (request.parameter("delete").isEmpty()) {
      throw unknown();
    }
    StringBuilder deleted = new StringBuilder();
    for (String key : Xml.texts(request.body(), "Key")) {
      folder().delete(folder().pathOf(key));
      deleted.append(Xml.element("Deleted", Xml.text("Key", key)));
    }
    request.answer(Xml.element("DeleteResult", deleted.toString()));
  }

  private void startUpload(Path file) throws IOException {
    if (request.parameter("uploads").isEmpty()) {
      throw unknown();
    }
    String id = UUID.randomUUID().toString();
    mount.uploads().put(id, new Upload(folder(), file));
    request.answer(Xml.element("InitiateMultipartUploadResult", Xml.text("UploadId", id)));
  }

  private void continueUpload(String id) throws IOException, InterruptedException {
    if (!List.of("PUT", "POST", "DELETE").contains(request.method())) {
      throw unknown();
    }
    Upload upload =
        request.method().equals("PUT") ? mount.uploads().get(id) : mount.uploads().remove(id);
    if (upload == null) {
      throw new Refusal(Refusal.NOT_FOUND, "There is no such upload");
    }
    request.setHeader("ETag", "\"part\"");
    switch (request.method()) {
      case "PUT" -> {
        String number =
            request
                .parameter("partNumber")
                .filter(text -> text.matches("[1-9]\\d{0,8}"))
                .orElseThrow(this::unknown);
        upload.write(Integer.parseInt(number), request.body());
        request.answer();
      }
      case "POST" -> {
        upload.complete(Xml.texts(request.body(), "PartNumber").size());
        request.answer(Xml.element("CompleteMultipartUploadResult", Xml.text("ETag", "\"new\"")));
      }
      default -> {
        upload.abort();
        request.answer();
      }
    }
  }

  private FileStatus describe(Path path) throws IOException {
    FileStatus file = folder().statusOfFile(path);
    request.setHeader("ETag", etagOf(file));
    request.setHeader(
        "Last-Modified", HTTP_DATE.format(Instant.ofEpochMilli(file.getModificationTime())));
    return file;
  }

  private ServedFolder folder() {
    return mount.folder();
  }

  private Refusal unknown() {
    return new Refusal(
        Refusal.BAD_REQUEST,
        "The bridge to Hadoop does not know the request %s %s"
            .formatted(request.method(), request.target()));
  }
}
