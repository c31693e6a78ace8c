from itertools import pairwise

import pytest
import tables

import tensorlane

torch = pytest.importorskip("torch")


def rows_of(batch):
    if isinstance(batch, dict):
        return [dict(zip(batch, row, strict=True)) for row in zip(*map(rows_of, batch.values()), strict=True)]
    if isinstance(batch, tensorlane.torch.Ragged):
        values = rows_of(batch.values)
        return [values[start:end] for start, end in pairwise(batch.offsets.tolist())]
    return batch if isinstance(batch, list) else batch.tolist()


def ids(batches):
    return [batch["id"].tolist() for batch in batches]


def loader(dataset, **options):
    return torch.utils.data.DataLoader(dataset, None, num_workers=2, multiprocessing_context="spawn", **options)


def test_each_kind_of_column(tmp_path):
    tables.append(tmp_path / "t", range(200), 64).delete("id % 11 = 0")
    dataset = tensorlane.torch.Dataset(tmp_path / "t", 32, fill_nulls=True, shuffle_seed=1)
    read = [row for batch in torch.utils.data.DataLoader(dataset, None) for row in rows_of(batch)]
    assert sorted(read, key=lambda row: row["id"]) == [tables.expected(id) for id in range(200) if id % 11]
    assert (len(dataset), dataset.version) == (6, 2)


def test_padding(tmp_path):
    tables.append(tmp_path / "t", [1, 2], file_format="2.0")
    (batch,) = tensorlane.torch.Dataset(tmp_path / "t", columns=["items", "matrix"], padding=-1)
    assert batch["items"].tolist() == [[1, -1], [2, 3]]
    assert batch["matrix"].tolist() == [[[-1], [-1]], [[-1], [2]]]
    with pytest.raises(ValueError, match="'items' holds int32"):
        tensorlane.torch.Dataset(tmp_path / "t", columns=["items"], padding=0.5)


def test_ranks_and_workers_share_the_rows_in_each_epoch(tmp_path, monkeypatch):
    def dataset(rank, **options):
        monkeypatch.setenv("RANK", str(rank))
        return tensorlane.torch.Dataset(tmp_path, 10, shuffle_seed=3, **options)

    tables.numbers(tmp_path, 190)
    monkeypatch.setenv("WORLD_SIZE", "2")
    restarted = loader(dataset(0))
    first, second = ids(restarted), ids(restarted)
    assert sorted(sum(second + ids(dataset(1)), [])) == list(range(190))
    assert sorted(second) == sorted(ids(dataset(0, epoch=1))) != sorted(first)

    resumed = loader(dataset(0, start_batch=3), persistent_workers=True)
    assert (ids(resumed), ids(resumed)) == (first[3:], second)


@pytest.mark.filterwarnings("ignore:lance is not fork-safe")
def test_a_fork_fails_with_the_remedy(tmp_path):
    dataset = tensorlane.torch.Dataset(tables.numbers(tmp_path, 10))
    with pytest.raises(RuntimeError, match='multiprocessing_context="spawn"'):
        list(torch.utils.data.DataLoader(dataset, None, num_workers=1, multiprocessing_context="fork"))
