package io.tensorlane.format.tfrecord;

import java.util.List;
import java.util.stream.Stream;

/** How arrays, maps and structs lie inside each other in one column, down to its values. */
public sealed interface Nesting {
  /** One for each innermost value, in the order of the type. */
  List<Tensor> tensors();

  record Value(Tensor tensor) implements Nesting {
    @Override
    public List<Tensor> tensors() {
      return List.of(tensor);
    }
  }

  /** An array, or with {@code vector} an ML vector. */
  record Elements(Nesting element, boolean vector) implements Nesting {
    @Override
    public List<Tensor> tensors() {
      return element.tensors();
    }
  }

  record Entries(Nesting key, Nesting value) implements Nesting {
    @Override
    public List<Tensor> tensors() {
      return Stream.concat(key.tensors().stream(), value.tensors().stream()).toList();
    }
  }

  record Fields(List<Nesting> fields) implements Nesting {
    @Override
    public List<Tensor> tensors() {
      return fields.stream().flatMap(field -> field.tensors().stream()).toList();
    }
  }

  static Nesting of(Tensor tensor) {
    Nesting nesting = new Value(tensor);
    for (int level = 0; level < tensor.dimensions().size(); level++) {
      nesting = new Elements(nesting, false);
    }
    return nesting;
  }
}
