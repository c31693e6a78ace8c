package io.tensorlane.lance;

import io.tensorlane.api.CommitConflictException;
import io.tensorlane.format.DataException;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.catalog.CatalogEntry;
import io.tensorlane.lance.commit.Change;
import io.tensorlane.lance.commit.CommitLoop;
import io.tensorlane.lance.jni.ArrowMemory;
import io.tensorlane.lance.jni.MemoryBudget;
import io.tensorlane.lance.snapshot.Branches;
import io.tensorlane.lance.snapshot.History;
import io.tensorlane.lance.snapshot.Ref;
import io.tensorlane.lance.snapshot.Snapshot;
import io.tensorlane.lance.snapshot.TableLayout;
import io.tensorlane.lance.snapshot.Tags;
import io.tensorlane.lance.storage.HadoopLocation;
import io.tensorlane.lance.storage.LocalLocation;
import io.tensorlane.lance.storage.ObjectStoreLocation;
import io.tensorlane.lance.storage.Subfolder;
import io.tensorlane.lance.storage.TableFolder;
import io.tensorlane.lance.storage.TableFolder.Kind;
import io.tensorlane.lance.storage.TableLocation;
import io.tensorlane.lance.workaround.ScannerStandIn;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.OpenDatasetBuilder;
import org.lance.ReadOptions;
import org.lance.Session;

/**
 * A branch of a table, which need not exist yet. It holds nothing open, and it alone opens the
 * SDK's datasets.
 *
 * @param entry null unless a catalog keeps the table's versions, or Lance must renew its
 *     credentials there
 */
public record TableHandle(TableLocation location, String branch, @Nullable CatalogEntry entry)
    implements Serializable {
  public static final String MAIN = "main";

  /** The SDK has no type for it. */
  private static final Pattern ABSENCE =
      Pattern.compile(" was not found: Not found|\\.manifest was not found: ");

  public TableHandle(TableLocation location) {
    this(location, MAIN, null);
  }

  public boolean isMain() {
    return branch.equals(MAIN);
  }

  /** Unchecked: a user's name goes through {@link Branches#require}. */
  public TableHandle on(String other) {
    return new TableHandle(location, other, entry);
  }

  public Branches branches() {
    return new Branches(on(MAIN));
  }

  /** What to give the SDK, in this JVM. */
  public TableLocation.Address address() {
    return isMain() ? renewed(location.address()) : lastingAddress();
  }

  /**
   * The branch in whose folder a file lies that this one has inherited. Empty if it is another
   * table's.
   */
  public Optional<TableHandle> holderOf(String path) {
    if (isMain()) {
      return Optional.empty();
    }
    return on(MAIN).has(path, Kind.FILE)
        ? Optional.of(on(MAIN))
        : branches().ancestors(branch).stream()
            .filter(parent -> parent.has(path, Kind.FILE))
            .findAny();
  }

  public Snapshot latest() {
    return snapshot(Ref.LATEST);
  }

  /** Throws a {@link UsageException} if there is no such table or version. */
  public Snapshot snapshot(Ref ref) {
    return find(ref).orElseThrow(this::absent);
  }

  /** Empty if there is no table. */
  public Optional<Snapshot> find(Ref ref) {
    if (ref instanceof Ref.Tagged tagged) {
      return tags().find(tagged.tag()).flatMap(this::find);
    }
    return withLatest(latest -> new History(latest).snapshot(ref));
  }

  /** A tag names its branch itself. */
  private Optional<Snapshot> find(Tags.Entry tag) {
    if (!isMain() && !tag.branch().equals(branch)) {
      throw new UsageException(
          "The tag '%s' is on the branch '%s' of %s, and not on '%s'. Give it without a branch."
              .formatted(tag.name(), tag.branch(), location, branch));
    }
    return on(tag.branch()).find(new Ref.Numbered(tag.version()));
  }

  /** What an append must match. Empty if there is no table. */
  public Optional<TableLayout> layout() {
    return withLatest(TableLayout::of);
  }

  public boolean exists() {
    return withLatest(OpenVersion::number).isPresent();
  }

  /** The caller closes it. */
  public History history() {
    return new History(openLatest());
  }

  public Tags tags() {
    return new Tags(this);
  }

  /** Removes the change's files if it is sure that no version holds them. */
  public void commit(Change change) {
    commit(change, Map.of());
  }

  /** The history shows the metrics beside the version. */
  public void commit(Change change, Map<String, Long> metrics) {
    new CommitLoop(this).run(change, metrics);
  }

  /** Gives false, and removes nothing, unless it is a Lance table. */
  public boolean drop() {
    return exists()
        && call(
            "drop",
            () -> {
              if (folder().isPresent()) {
                folder().get().deleteAll();
              } else {
                Dataset.drop(address().uri(), address().storageOptions());
              }
              return true;
            });
  }

  /** Empty on an object store that only Lance can reach. */
  public Optional<TableFolder> folder() {
    return location
        .folder()
        .map(whole -> isMain() ? whole : new Subfolder(whole, Branches.folderOf(branch)));
  }

  /** The refusal says what cannot be done to the table without it. */
  public TableFolder requireFolder(String refusal) {
    return folder()
        .orElseThrow(
            () ->
                new UsageException(
                    "%s the Lance table %s without Hadoop's connector for that store. Add its jar, with its credentials."
                        .formatted(refusal, this)));
  }

  /** Whether that is known to be at a path inside the folder. */
  public boolean has(String path, Kind kind) {
    return folder().isPresent() && call("reach", () -> folder().get().kindOf(path)) == kind;
  }

  public boolean isEmptyFolder() {
    return has("", Kind.FOLDER) && entries().isEmpty();
  }

  /** Refuses to start a table among other data. What a failed or racing write has left is fine. */
  public void requireVacant() {
    entries().stream()
        .filter(name -> !name.matches("data|[._].*"))
        .findAny()
        .ifPresent(
            foreign -> {
              throw new UsageException(
                  "%s is not a Lance table, and holds other files such as '%s'. Write to a new or empty folder."
                      .formatted(this, foreign));
            });
  }

  /** Says why no table was found. */
  public UsageException absent() {
    if (!isMain()) {
      return branches().unknown(branch);
    }
    return new UsageException(
        has("", Kind.ABSENT)
            ? "There is no Lance table at %s: the path does not exist.".formatted(this)
            : "%s is not a Lance table: it holds no manifest under _versions. Give the table's own folder."
                .formatted(this));
  }

  /** Calls the SDK or the store. A failure names the action, as in "Could not open the table". */
  public <T> T call(String action, Callable<T> work) {
    try {
      return work.call();
    } catch (LanceException | UsageException | DataException | CommitConflictException e) {
      throw e;
    } catch (Exception e) {
      // The native code throws checked exceptions that it does not declare.
      throw LanceException.of(action, this, e);
    }
  }

  /** Like {@link #call}, for work without a result. */
  public void run(String action, Work work) {
    call(
        action,
        () -> {
          work.run();
          return true;
        });
  }

  public interface Work {
    void run() throws Exception;
  }

  /** Throws if there is no table. */
  public OpenVersion openLatest() {
    return openIfExists().orElseThrow(this::absent);
  }

  public Optional<OpenVersion> openIfExists() {
    // On an object store, asking first would cost one more request and tell nothing new.
    boolean onFileSystem = location instanceof LocalLocation || location instanceof HadoopLocation;
    return onFileSystem && !has("", Kind.FOLDER)
        ? Optional.empty()
        : open(new ReadOptions.Builder(), /* lasting= */ false);
  }

  @Override
  public String toString() {
    return isMain() ? location.toString() : location + "/" + Branches.folderOf(branch);
  }

  OpenVersion open(TableVersion wanted, boolean lasting) {
    Optional<OpenVersion> opened =
        open(new ReadOptions.Builder().setVersion(wanted.number()), lasting);
    if (opened.isPresent() && opened.get().version().equals(wanted)) {
      return opened.get();
    }
    opened.ifPresent(OpenVersion::close);
    throw wanted.gone();
  }

  /** Empty if the SDK finds no such table or version. */
  Optional<OpenVersion> open(TableLocation.Address address, Supplier<Dataset> dataset) {
    return call(
        "open",
        () -> {
          try {
            return Optional.of(new OpenVersion(this, address, dataset.get()));
          } catch (IllegalArgumentException e) {
            if (ABSENCE.matcher(String.valueOf(e.getMessage())).find()) {
              return Optional.empty();
            }
            throw e;
          }
        });
  }

  private Optional<OpenVersion> open(ReadOptions.Builder options, boolean lasting) {
    ScannerStandIn.loadLibrary();
    TableLocation.Address address = call("open", lasting ? this::lastingAddress : this::address);
    OpenDatasetBuilder opener = opener(address, options, MemoryBudget.metadataCacheBytes());
    return open(
        address, entry == null ? opener::build : () -> entry.open(address.uri(), options.build()));
  }

  /** One at which the files that a branch has inherited are found too. */
  public TableLocation.Address lastingAddress() {
    TableLocation.Address main = renewed(location.lastingAddress());
    return isMain()
        ? main
        : new TableLocation.Address(
            main.uri() + "/" + Branches.folderOf(branch), main.storageOptions(), main.server());
  }

  private TableLocation.Address renewed(TableLocation.Address address) {
    return entry != null && location instanceof ObjectStoreLocation
        ? new TableLocation.Address(address.uri(), entry.renewed(address.storageOptions()), null)
        : address;
  }

  /** Opens what this manifest describes, in place of the stored one. */
  public Dataset open(
      TableLocation.Address address,
      byte[] manifest,
      long metadataCacheBytes,
      Optional<Session> caches) {
    try (ArrowBuf bytes = ArrowMemory.root().buffer(manifest.length)) {
      bytes.setBytes(0, manifest);
      OpenDatasetBuilder opener =
          opener(
              address,
              new ReadOptions.Builder().setSerializedManifest(bytes.nioBuffer(0, manifest.length)),
              metadataCacheBytes);
      caches.ifPresent(opener::session);
      return call("open", opener::build);
    }
  }

  /** The SDK's own caches, of 7 GiB for each dataset, would outgrow an executor. */
  private static OpenDatasetBuilder opener(
      TableLocation.Address address, ReadOptions.Builder options, long metadataCacheBytes) {
    options
        .setStorageOptions(address.storageOptions())
        .setIndexCacheSizeBytes(MemoryBudget.indexCacheBytes())
        .setMetadataCacheSizeBytes(metadataCacheBytes);
    return Dataset.open()
        .allocator(ArrowMemory.root())
        .uri(address.uri())
        .readOptions(options.build());
  }

  private <T> Optional<T> withLatest(Function<OpenVersion, T> read) {
    try (OpenVersion latest = openIfExists().orElse(null)) {
      return Optional.ofNullable(latest).map(read);
    }
  }

  private List<String> entries() {
    return call(
        "list",
        () ->
            switch (folder().isEmpty() ? Kind.ABSENT : folder().get().kindOf("")) {
              case ABSENT -> List.of();
              case FOLDER -> folder().get().list("");
              case FILE ->
                  throw new UsageException(
                      "%s is a file, so it cannot become a Lance table.".formatted(this));
            });
  }
}
