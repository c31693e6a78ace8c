package io.tensorlane.connector.interop;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import scala.collection.JavaConverters;

/** Conversions that compile on both Scala versions. */
@SuppressWarnings("deprecation") // JavaConverters' successor is missing from Scala 2.12.
public final class ScalaCollections {
  private ScalaCollections() {}

  public static <T> List<T> toList(scala.collection.Seq<T> seq) {
    return List.copyOf(view(seq));
  }

  /** It may hold nulls. */
  public static <T> List<T> view(scala.collection.Seq<T> seq) {
    return JavaConverters.seqAsJavaList(seq);
  }

  public static <T> scala.collection.immutable.Seq<T> toSeq(List<T> list) {
    return JavaConverters.asScalaBuffer(list).toList();
  }

  public static Map<String, String> toJavaMap(scala.collection.Map<String, String> map) {
    return new HashMap<>(JavaConverters.mapAsJavaMap(map));
  }

  @SuppressWarnings({"unchecked", "cast"}) // The static type of updated() differs by version.
  public static scala.collection.immutable.Map<String, String> toScalaMap(Map<String, String> map) {
    scala.collection.immutable.Map<String, String> result =
        scala.collection.immutable.Map$.MODULE$.empty();
    for (Map.Entry<String, String> entry : map.entrySet()) {
      result =
          (scala.collection.immutable.Map<String, String>)
              result.updated(entry.getKey(), entry.getValue());
    }
    return result;
  }

  public static <T> scala.Option<T> toOption(Optional<T> optional) {
    return scala.Option.apply(optional.orElse(null));
  }
}
