package io.tensorlane.connector.tfrecord;

import io.tensorlane.deserializer.framing.FileKind;
import io.tensorlane.format.MalformedDataException;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.tfrecord.ExportSchema;
import io.tensorlane.format.tfrecord.Layout;
import io.tensorlane.format.tfrecord.NameMatching;
import io.tensorlane.format.tfrecord.RecordLayout;
import io.tensorlane.format.tfrecord.RecordType;
import io.tensorlane.format.tfrecord.TfdsColumn;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Leaves a write's schema beside its files, and finds it again. */
final class ExportSchemas {
  private static final Logger LOG = LoggerFactory.getLogger(ExportSchemas.class);

  private final Configuration hadoop;
  private final Map<String, Optional<ExportSchema>> byFingerprint = new HashMap<>();
  private final Map<Path, Optional<ExportSchema>> listings = new HashMap<>();

  private ExportSchemas(Configuration hadoop) {
    this.hadoop = hadoop;
  }

  /** Jobs with one schema share its file, and may write it at once. Gives its path. */
  static Path leave(Path folder, byte[] schema, Configuration hadoop) throws IOException {
    Path file = new Path(folder, ExportSchema.fileName(ExportSchema.fingerprint(schema)));
    FileSystem files = HadoopFile.fileSystem(file, hadoop);
    BooleanSupplier isThere =
        () -> Arrays.equals(SideFiles.read(file, hadoop).orElse(null), schema);
    if (!isThere.getAsBoolean()) {
      Path draft = file.suffix("." + UUID.randomUUID());
      SideFiles.write(draft, schema, hadoop);
      if (!files.rename(draft, file) && !isThere.getAsBoolean()) {
        SideFiles.move(files, draft, file);
      }
      files.delete(draft, false);
    }
    return files.makeQualified(file);
  }

  /** Empty unless every file with records was written under a schema, and those agree. */
  static Optional<StructType> find(ReadContext context, List<FileStatus> files) {
    ExportSchemas schemas = new ExportSchemas(context.hadoop());
    Set<ExportSchema> found = Collections.newSetFromMap(new IdentityHashMap<>());
    for (FileStatus file : files) {
      if (!FileKind.hasSideFileName(file.getPath().getName())) {
        Optional<ExportSchema> own = schemas.of(file);
        if (own.isEmpty() && file.getLen() > 0) {
          LOG.info("No write left a schema for {}.", file.getPath());
          return Optional.empty();
        }
        own.ifPresent(found::add);
      }
    }
    boolean hidesLists =
        context.options().recordType() == RecordType.EXAMPLE
            && found.stream()
                .anyMatch(schema -> schema.recordType() == RecordType.SEQUENCE_EXAMPLE);
    return found.isEmpty() || hidesLists
        ? Optional.empty()
        : merged(found, context.options().matching());
  }

  static Optional<ExportSchema> listingIn(Path folder, Configuration hadoop) {
    return read(new Path(folder, ExportSchema.LISTING), hadoop, text -> true);
  }

  private Optional<ExportSchema> of(FileStatus file) {
    // The folder that was written to is the file's own, or one above it that is a partition's.
    Deque<Path> folders = new ArrayDeque<>(List.of(file.getPath().getParent()));
    while (folders.getFirst().getName().contains("=")) {
      folders.addFirst(folders.getFirst().getParent());
    }
    Matcher mark = ExportSchema.FINGERPRINT.matcher(file.getPath().getName());
    if (mark.find()) {
      return byFingerprint.computeIfAbsent(
          mark.group(1),
          fingerprint ->
              folders.stream()
                  .flatMap(
                      folder ->
                          read(
                              new Path(folder, ExportSchema.fileName(fingerprint)),
                              hadoop,
                              text -> ExportSchema.fingerprint(text).equals(fingerprint))
                              .stream())
                  .findFirst());
    }
    String inside =
        Stream.concat(folders.stream().skip(1), Stream.of(file.getPath()))
            .map(Path::getName)
            .collect(Collectors.joining("/"));
    return listings
        .computeIfAbsent(folders.getFirst(), folder -> listingIn(folder, hadoop))
        .filter(listing -> listing.files().getOrDefault(inside, -1L) == file.getLen());
  }

  /** The records can do without it, so a damaged one only costs the types. */
  private static Optional<ExportSchema> read(
      Path file, Configuration hadoop, java.util.function.Predicate<byte[]> isWhole) {
    try {
      return SideFiles.read(file, hadoop)
          .map(
              text -> {
                if (!isWhole.test(text)) {
                  throw new MalformedDataException("it has been changed.");
                }
                return ExportSchema.parse(text);
              });
    } catch (MalformedDataException damaged) {
      LOG.warn("{} is not used, because {}", file, damaged.getMessage());
      return Optional.empty();
    }
  }

  private static Optional<StructType> merged(Set<ExportSchema> schemas, NameMatching matching) {
    List<StructType> widestFirst =
        schemas.stream()
            .map(ExportSchema::columns)
            .sorted(
                Comparator.comparing((StructType columns) -> -columns.size())
                    .thenComparing(StructType::json))
            .toList();
    Map<String, StructField> columns = new LinkedHashMap<>();
    for (StructType schema : widestFirst) {
      for (StructField column : schema.fields()) {
        StructField earlier = columns.putIfAbsent(column.name(), column);
        if (earlier == null || earlier.equals(column)) {
          continue;
        }
        if (!layoutOf(earlier).equals(layoutOf(column))
            || !earlier.dataType().equals(column.dataType())) {
          return Optional.empty();
        } else if (TfdsColumn.of(earlier).isEmpty()) {
          // What the metadata says, such as a vector's length, does not hold for all rows.
          columns.put(
              column.name(), DataTypes.createStructField(column.name(), column.dataType(), true));
        }
      }
    }
    StructType all = new StructType(columns.values().toArray(StructField[]::new));
    try {
      RecordLayout unused = new RecordLayout(all, matching);
      return Optional.of(all);
    } catch (UsageException sameFeatureTwice) {
      return Optional.empty();
    }
  }

  private static Layout layoutOf(StructField column) {
    return new RecordLayout(new StructType().add(column), NameMatching.EXACT).root();
  }
}
