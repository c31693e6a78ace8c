package io.tensorlane.lance.index;

import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.lance.index.Index;
import org.lance.index.IndexType;

/** The files of an index for some fragments, which no version holds yet. */
public final class Segment implements Serializable {
  private static final long serialVersionUID = 1L;

  public final UUID id;
  private final ArrayList<Integer> fragments;
  private final ArrayList<Integer> fields;
  private final byte @Nullable [] details;
  private final int formatVersion;
  private final IndexType type;

  /** The SDK's class for it is not serializable. */
  public Segment(Index written, List<Integer> fragments) {
    this.fragments = new ArrayList<>(fragments);
    id = written.uuid();
    fields = new ArrayList<>(written.fields());
    details = written.indexDetails().orElse(null);
    formatVersion = written.indexVersion();
    type = written.indexType();
  }

  /** The segment that this is a part of. */
  public Segment whole(List<Integer> all) {
    return new Segment(inSdk("", 0), all);
  }

  public Index inSdk(String name, long builtFrom) {
    return Index.builder()
        .uuid(id)
        .name(name)
        .fields(fields)
        .fragments(fragments)
        .datasetVersion(builtFrom)
        .indexDetails(details)
        .indexVersion(formatVersion)
        .indexType(type)
        .createdAt(Instant.now())
        .build();
  }
}
