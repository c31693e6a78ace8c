package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.options.Option;
import io.tensorlane.format.ColumnKeys;
import io.tensorlane.format.DataException;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.DatasetInfo;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The shards among the files of one or more TensorFlow Datasets folders.
 *
 * @param shards those of the wanted splits
 * @param missing the wanted ones that a listed {@code dataset_info.json} names in vain
 */
record TfdsListing(
    List<TfdsFolder> folders,
    Map<FileStatus, DatasetInfo.Shard> shards,
    Map<Path, DatasetInfo.Shard> missing) {
  private static final Logger LOG = LoggerFactory.getLogger(TfdsListing.class);

  /** What makes it worth asking for a {@code features.json}. */
  private static final Pattern SIGN = Pattern.compile("(?s)features\\.json|.*-\\d{5,}-of-\\d{5,}");

  private static final Pattern NOT_DATA =
      Pattern.compile("(?is:.*\\.(json|txt|idx|pbtxt|md|py|subwords|tokens))|LICEN[CS]E(-\\w+)?");

  /** Empty if some data lies in another kind of folder, or was added to one of these. */
  static Optional<TfdsListing> of(ReadContext context, List<FileStatus> files) {
    Optional<TfdsListing> listing =
        TfRecordOptions.STORED_SCHEMA.get(context.given())
            ? ofAllSplits(context, files)
            : Optional.empty();
    Optional<List<String>> wanted =
        TfRecordOptions.SPLIT
            .find(context.given())
            .map(names -> List.of(names.split("\\s*[,+]\\s*", -1)));
    if (wanted.isPresent()) {
      Set<String> known = listing.map(TfdsListing::splits).orElse(Set.of());
      for (String name : wanted.get()) {
        if (!known.contains(name)) {
          throw Option.invalid(
              TfRecordOptions.SPLIT.key(),
              name,
              known.isEmpty()
                  ? "Only a TensorFlow Datasets folder has splits. Load the split's own folder, or filter the rows."
                  : "The splits are %s.".formatted(known));
        }
      }
      listing.ifPresent(
          all ->
              Stream.of(all.shards, all.missing)
                  .forEach(
                      each ->
                          each.values().removeIf(shard -> !wanted.get().contains(shard.split()))));
    }
    return listing;
  }

  /** Of the records. Empty if the folders do not agree on one. */
  Optional<StructType> schema(ReadContext context) {
    List<Optional<StructType>> schemas =
        folders.stream()
            .map(folder -> folder.schema(context.options().bytesAs(), context.hadoop()))
            .distinct()
            .toList();
    return schemas.size() == 1 ? schemas.get(0) : Optional.empty();
  }

  /** Empty if no shard is known to be of a split. */
  Optional<StructField> splitColumn(StructType partitions) {
    StructType taken = partitions;
    for (String name : folders.stream().flatMap(TfdsFolder::takenNames).distinct().toList()) {
      taken = taken.add(name, DataTypes.NullType);
    }
    return splits().isEmpty()
        ? Optional.empty()
        : Optional.of(
            ColumnKeys.splitColumn(
                ColumnKeys.splitName(taken),
                folders.get(0).info().withoutSplits().json().toString()));
  }

  Set<String> splits() {
    return Stream.concat(shards.values().stream(), missing.values().stream())
        .map(DatasetInfo.Shard::split)
        .filter(name -> !name.isEmpty())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  static DataException absence(Path shard) {
    return new UnfitDataException(
            "dataset_info.json lists this shard, but it is missing or empty. Fetch it, read another split, or set ignoreMissingFiles=true.")
        .within(shard.toString());
  }

  private static Optional<TfdsListing> ofAllSplits(ReadContext context, List<FileStatus> files) {
    if (files.stream().noneMatch(TfdsListing::isSign)) {
      return Optional.empty();
    }
    files.forEach(file -> ReplacedFiles.requireNoMarker(file.getPath()));
    TfdsListing listing = new TfdsListing(new ArrayList<>(), new TreeMap<>(), new TreeMap<>());
    Map<Path, List<FileStatus>> byFolder =
        files.stream()
            .collect(
                Collectors.groupingBy(
                    file -> file.getPath().getParent(), TreeMap::new, Collectors.toList()));
    for (Map.Entry<Path, List<FileStatus>> own : byFolder.entrySet()) {
      Optional<TfdsFolder> folder =
          own.getValue().stream().anyMatch(TfdsListing::isSign)
              ? TfdsFolder.read(own.getKey(), context.hadoop())
              : Optional.empty();
      if (folder.isPresent()
          ? !listing.add(folder.get(), own.getValue())
          : own.getValue().stream().anyMatch(TfdsListing::isData)) {
        return Optional.empty();
      }
    }
    if (context.options().ignoreMissingFiles()) {
      listing.missing.clear();
    }
    return Optional.of(listing).filter(any -> !listing.folders.isEmpty());
  }

  /** False if the side files do not describe all of these. */
  private boolean add(TfdsFolder folder, List<FileStatus> files) {
    folders.add(folder);
    Set<String> present = new HashSet<>();
    for (FileStatus file : files) {
      String name = file.getPath().getName();
      DatasetInfo.Shard listed = folder.shards().get(name);
      if (file.getLen() > 0) {
        present.add(name);
      }
      if (listed != null) {
        shards.put(file, listed);
      } else if (isData(file) && folder.shards().isEmpty()) {
        shards.put(file, new DatasetInfo.Shard(DatasetInfo.splitOf(name).orElse(""), -1));
      } else if (isData(file)) {
        LOG.warn(
            "dataset_info.json does not list {}, so its folder is read as plain TFRecord files.",
            file.getPath());
        return false;
      }
    }
    // Otherwise a glob has chosen among the files.
    if (present.contains(DatasetInfo.FILE)) {
      folder
          .shards()
          .forEach(
              (name, shard) -> {
                if (!present.contains(name) && shard.records() != 0) {
                  missing.put(SideFiles.in(folder.path(), name), shard);
                }
              });
    }
    return true;
  }

  private static boolean isSign(FileStatus file) {
    return SIGN.matcher(file.getPath().getName()).matches();
  }

  private static boolean isData(FileStatus file) {
    return file.getLen() > 0 && !NOT_DATA.matcher(file.getPath().getName()).matches();
  }
}
