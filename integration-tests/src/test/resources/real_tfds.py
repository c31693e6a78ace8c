"""Imports tensorflow-datasets 4.8.3 beside TensorFlow 2.19, with its look-ups of Google's storage off."""

import ast
import importlib.util
import sys
import types
from pathlib import Path

from google.protobuf import descriptor_pool
from google.protobuf.internal import builder
from tensorflow_metadata.proto.v0 import schema_pb2, statistics_pb2  # noqa: F401

# Its generated code is too old for this protobuf, which can build the same classes from the descriptors in it.
PACKAGE = Path(importlib.util.find_spec("tensorflow_datasets").origin).parent
for path in ("core/proto/feature", "core/proto/dataset_info", "proto/waymo_dataset"):
    nodes = ast.walk(ast.parse((PACKAGE / f"{path}_generated_pb2.py").read_text()))
    serialized = next(node.value.value for node in nodes if getattr(node, "arg", "") == "serialized_pb")
    module = types.ModuleType(f"tensorflow_datasets.{path.replace('/', '.')}_generated_pb2")
    module.DESCRIPTOR = descriptor_pool.Default().AddSerializedFile(serialized)
    builder.BuildTopDescriptorsAndMessages(module.DESCRIPTOR, module.__name__, vars(module))
    sys.modules[module.__name__] = module

import tensorflow_datasets as tfds  # noqa: E402

tfds.core.utils.gcs_utils._is_gcs_disabled = True
