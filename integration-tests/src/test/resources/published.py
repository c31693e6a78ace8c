"""Makes datasets with TFDS, Hugging Face's datasets and pandas, and has those read what became of them."""

import io
import json
import os
import sys
from pathlib import Path

COMMAND, FOLDER = sys.argv[1], Path(sys.argv[2])
os.environ.update(HF_HUB_OFFLINE="1", HF_DATASETS_OFFLINE="1", HF_HOME=str(FOLDER / "cache"))
sys.dont_write_bytecode = True

import absl.logging  # noqa: E402
import datasets  # noqa: E402
import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402
import tensorflow as tf  # noqa: E402
from PIL import Image  # noqa: E402
from real_tfds import tfds  # noqa: E402

absl.logging.set_verbosity("error")
F = tfds.features


class Robots(tfds.core.GeneratorBasedBuilder):
    VERSION = tfds.core.Version("1.2.0")

    def _info(self):
        step = {
            "action": F.Tensor(shape=(2,), dtype=np.float32, doc="Velocities"),
            "is_last": F.Scalar(np.bool_),
            "depth": F.Tensor(shape=(None, None), dtype=np.uint16, encoding="bytes"),
            "seen": F.Sequence(F.ClassLabel(names=["cup", "lid"])),
            "view": F.Image(shape=(2, 2, 3)),
            "torque": F.Tensor(shape=(None, 2), dtype=np.float64, encoding="zlib"),
        }
        features = {
            "id": np.int32,
            "hash": np.uint64,
            "file/name": F.Text(),
            "label": F.ClassLabel(names=["a", "b"]),
            "steps": F.Dataset(step),
            "objects": F.Sequence({"label": F.ClassLabel(num_classes=3), "box": F.BBoxFeature()}),
            "paths": F.Sequence(F.Sequence(F.Sequence(F.Tensor(shape=(2,), dtype=np.int8)))),
            "grid": F.Tensor(shape=(2, None), dtype=np.uint8),
            "half": F.Tensor(shape=(), dtype=np.float16, encoding="bytes"),
            "sound": F.Audio(),
            "words": F.Translation(["en", "de"]),
            "more": F.TranslationVariableLanguages(["en", "de"]),
        }
        return tfds.core.DatasetInfo(builder=self, description="Toy", features=F.FeaturesDict(features))

    def _split_generators(self, _):
        return {"train": self._generate_examples([0, 1, 2]), "held_out": self._generate_examples([3])}

    def _generate_examples(self, ids):
        for id in ids:
            steps = [
                {
                    "action": np.float32([step, 0.5]),
                    "is_last": step == id - 1,
                    "depth": np.full((step + 1, 1), 65535, np.uint16),
                    "seen": ["lid"] * step,
                    "view": np.full((2, 2, 3), step, np.uint8),
                    "torque": np.full((step, 2), 0.1),
                }
                for step in range(id)
            ]
            yield (
                id,
                {
                    "id": id,
                    "hash": np.uint64(2**63 - 1),
                    "file/name": f"é{id}",
                    "label": id % 2,
                    "steps": steps,
                    "objects": [{"label": 2, "box": F.BBox(0.0, 0.0, 0.5, 1.0)}] * (id % 3 + (id == 3)),
                    "paths": [[[[1, -2]] * id, []], []],
                    "grid": np.uint8([[255] * (id + 1), [0] * (id + 1)]),
                    "half": np.float16(1.5),
                    "sound": np.arange(id),
                    "words": {"en": "yes", "de": "ja"},
                    "more": {"de": ["ja", "doch"]},
                },
            )


def make():
    Robots(data_dir=FOLDER).download_and_prepare(download_config=tfds.download.DownloadConfig(try_download_gcs=False))

    picture = io.BytesIO()
    Image.new("RGB", (2, 3)).save(picture, "png")
    boxes = datasets.List(datasets.List(datasets.Value("float32"), length=2))
    features = {
        "image": datasets.Image(),
        "label": datasets.ClassLabel(names=["cat", "dog"]),
        "objects": {"box": boxes, "kind": datasets.List(datasets.ClassLabel(names=["ear"]))},
        "grid": datasets.Array2D((1, 2), "int32"),
        "text": datasets.Value("large_string"),
    }
    (FOLDER / "pets/data").mkdir(parents=True)
    (FOLDER / "pets/README.md").write_text("---\nlicense: mit\n---\n# Pets\n")
    for split, count in {"train": 3, "unsupervised": 1}.items():
        rows = [
            {
                "image": {"bytes": picture.getvalue(), "path": None},
                "label": id % 2,
                "objects": {"box": [[id, 1]], "kind": [0]},
                "grid": [[id, 2]],
                "text": split,
            }
            for id in range(count)
        ]
        table = datasets.Dataset.from_list(rows, datasets.Features(features))
        table.to_parquet(FOLDER / f"pets/data/{split}-00000-of-00001.parquet")

    times = pd.to_datetime(["1969-12-31 23:59:59.999999", None])
    frame = {"id": [0, 1], "at": times, "utc": times.tz_localize("UTC"), "fine": times + pd.Timedelta(1, "ns")}
    pd.DataFrame(frame).to_parquet(FOLDER / "times.parquet")


def plain(value):
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, tf.data.Dataset):
        return [plain(step) for step in value]
    return value.to_list() if isinstance(value, tf.RaggedTensor) else np.asarray(value).tolist()


def examples(builder):
    """The records of each split, parsed as messages."""
    return {
        name: sorted(
            tf.train.Example.FromString(record).SerializeToString(deterministic=True)
            for record in tf.data.TFRecordDataset([str(file) for file in split.filepaths]).as_numpy_iterator()
        )
        for name, split in builder.info.splits.items()
    }


def check():
    first, back = (tfds.builder_from_directory(FOLDER / name) for name in ("robots/1.2.0", "back"))
    assert (back.name, back.version, back.info.description) == ("robots", first.version, "Toy")
    assert back.info.features.to_proto() == first.info.features.to_proto()
    assert back.info.features["steps"]["seen"].names == ["cup", "lid"]
    assert examples(back) == examples(first)
    for name, split in first.info.splits.items():
        assert (back.info.splits[name].num_examples, back.info.splits[name].num_bytes) == (
            split.num_examples,
            split.num_bytes,
        )
    assert [plain(episode) for episode in back.as_dataset("held_out")] == [
        plain(episode) for episode in first.as_dataset("held_out")
    ]

    pets, again = (datasets.load_dataset(str(FOLDER / name)) for name in ("pets", "pets.parquet"))
    assert set(again) == set(pets)
    for name, split in pets.items():
        assert again[name].features == split.features, again[name].features
        assert sorted(map(str, again[name].to_list())) == sorted(map(str, split.to_list()))
    assert again["train"][0]["image"].size == (2, 3)

    frame = tfds.builder_from_directory(FOLDER / "frame")
    print(json.dumps([plain(row) for row in frame.as_dataset("train")], default=bytes.decode, sort_keys=True))
    spec = {}
    exec((FOLDER / "spec.py").read_text(), spec)
    batches = tf.data.TFRecordDataset(sorted(map(str, FOLDER.glob("frame.tfrecord/part-*")))).batch(9)
    print(plain(next(iter(batches.map(spec["parse"]))))["boxes"])


{"make": make, "check": check}[COMMAND]()
