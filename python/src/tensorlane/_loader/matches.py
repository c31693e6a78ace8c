"""Remembers which rows meet a filter, in two bits for each row of the table."""

import lance
import numpy as np

from tensorlane._loader.order import Numbers

WORD = 64


class Matches:
    def __init__(self, table: lance.LanceDataset, condition: str) -> None:
        self._bits = np.zeros((table.count_rows() // WORD + 1, WORD // 8), np.uint8)
        counts = np.zeros(len(self._bits), np.int64)
        try:
            # Without the parentheses, Lance would ignore what follows a comma. An index can hide rows.
            scanner = table.scanner(["_rowoffset"], f"({condition}\n)", use_scalar_index=False, batch_size=1 << 16)
            for batch in scanner.to_batches():
                word, bit = np.divmod(batch.column(0).to_numpy().astype(np.int64), WORD)
                np.bitwise_or.at(self._bits, (word, bit // 8), (128 >> bit % 8).astype(np.uint8))
                np.add.at(counts, word, 1)
        except (OSError, ValueError) as error:
            raise ValueError(f"Lance cannot use the filter {condition!r}: {error}") from None
        self._before = np.append(0, np.cumsum(counts))

    def __len__(self) -> int:
        return int(self._before[-1])

    def positions(self, numbers: Numbers) -> Numbers:
        """Where the matches of these numbers are in the table."""
        words, word_of = np.unique(np.searchsorted(self._before, numbers, "right") - 1, return_inverse=True)
        counts = self._before[words + 1] - self._before[words]
        skipped = self._before[words] - (np.cumsum(counts) - counts)
        bits = np.flatnonzero(np.unpackbits(self._bits[words])) % WORD
        positions: Numbers = words[word_of] * WORD + bits[numbers - skipped[word_of]]
        return positions
