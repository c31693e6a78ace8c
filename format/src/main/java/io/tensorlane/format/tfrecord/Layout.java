package io.tensorlane.format.tfrecord;

import java.util.List;

/** How one Spark column, or one field of a struct, lies in a record. */
public sealed interface Layout {

  /** The features that this column is made of. */
  List<Leaf> leaves();

  /** A column that is exactly one feature or feature list. */
  sealed interface Leaf extends Layout {
    /** The column's name, with {@code outer/inner} for a field of a struct. */
    String name();

    ValueType type();

    @Override
    default List<Leaf> leaves() {
      return List.of(this);
    }
  }

  /** One value. */
  record Scalar(String name, ValueType type) implements Leaf {}

  /** An array of values. */
  record Values(String name, ValueType type) implements Leaf {}

  /** A Spark ML vector, stored as dense floats. */
  record MlVector(String name) implements Leaf {
    @Override
    public ValueType type() {
      return ValueType.DOUBLE;
    }
  }

  /** An array of arrays or of vectors: a feature list, each of whose steps is a {@code step}. */
  record Steps(Leaf step) implements Leaf {
    @Override
    public String name() {
      return step.name();
    }

    @Override
    public ValueType type() {
      return step.type();
    }

    /** The same column in an Example, which has no feature lists. */
    public Nested ragged() {
      Nesting values = new Nesting.Value(Tensor.ragged(name(), type(), 2));
      return new Nested(
          name(),
          new Nesting.Elements(new Nesting.Elements(values, step instanceof MlVector), false));
    }
  }

  /** A struct, flattened into its fields. */
  record Struct(List<Layout> fields) implements Layout {
    @Override
    public List<Leaf> leaves() {
      return fields.stream().flatMap(field -> field.leaves().stream()).toList();
    }
  }

  /** An array of structs of scalars, stored as one list for each field. */
  record ParallelLists(List<Values> fields) implements Layout {
    @Override
    public List<Leaf> leaves() {
      return List.copyOf(fields);
    }
  }

  /**
   * A map, a tensor, or arrays that no other layout holds. Each innermost value is stored by
   * itself.
   */
  record Nested(String name, Nesting nesting) implements Layout {
    @Override
    public List<Leaf> leaves() {
      return nesting.tensors().stream().flatMap(tensor -> tensor.features().stream()).toList();
    }
  }

  /** A void column, which is never stored. */
  record Absent() implements Layout {
    @Override
    public List<Leaf> leaves() {
      return List.of();
    }
  }
}
