"""Number each distinct description, so that offers are stored and scored as small ids."""

import numpy as np

from pickset.errors import PicksetError

NOTHING = 0  # the id of the all-zero description, which also stands for "no previous action"
_CROWDED_ABOVE = 16 << 20  # bytes
_INDEX_BYTES = 100  # what a dict takes for each entry


class ActionTable:
    def __init__(self, description_size: int) -> None:
        self._rows = np.zeros((256, description_size), np.float32)
        self._ids = {hash(self._rows[NOTHING].tobytes()): NOTHING}  # by a 64-bit hash, to hold no second copy
        self._seen = np.zeros(0, np.float32)
        self._seen_ids: np.ndarray = np.zeros(0, np.int32)
        self._limit = _CROWDED_ABOVE

    @property
    def descriptions(self) -> np.ndarray:
        return self._rows[: len(self._ids)]

    @property
    def nbytes(self) -> int:
        return len(self._ids) * (self._rows.strides[0] + _INDEX_BYTES)

    @property
    def crowded(self) -> bool:
        """Whether it is time for `forget_unused`, as it comes to be where descriptions never repeat."""
        return self.nbytes > self._limit

    def identify(self, actions: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """N x K ids for N offers, -1 where masked. Only offers that changed since the last call are looked up."""
        actions = np.asarray(actions, np.float32, order="C")
        if self._seen.shape != actions.shape:
            self._seen, self._seen_ids = np.full_like(actions, np.nan), np.zeros(actions.shape[:2], np.int32)
        changed = np.flatnonzero((actions != self._seen).reshape(len(actions), -1).any(1))
        if len(changed):
            self._seen[changed] = rows = actions[changed]
            if not np.isfinite(rows).all():
                rows[np.asarray(mask)[changed] == 0] = 0  # a masked slot may hold anything
                if not np.isfinite(rows).all():
                    raise PicksetError("The environment gave NaN or infinity in `actions`. Give finite descriptions.")
            self._seen_ids[changed] = self.add(rows.reshape(-1, rows.shape[-1])).reshape(rows.shape[:2])
        return np.where(mask, self._seen_ids, np.int32(-1))

    def add(self, rows: np.ndarray) -> np.ndarray:
        """The id of each of these descriptions. New ones are numbered in order."""
        count, ids = len(self._ids), self._ids
        keys = rows.view(f"V{rows.shape[1] * 4}").ravel().tolist()
        found = np.array([ids.setdefault(hash(key), len(ids)) for key in keys], np.int32)
        if len(ids) > len(self._rows):
            larger = np.zeros((2 * len(ids), rows.shape[1]), np.float32)  # takes memory only as it is written
            larger[:count], self._rows = self._rows[:count], larger
        if len(ids) > count:
            self._rows[found] = rows
        return found

    def forget_unused(self, *in_use: np.ndarray) -> None:
        """Keep only the ids in these arrays, and renumber them there."""
        kept = self.used_by(self._seen_ids, *in_use)
        for ids in (self._seen_ids, *in_use):
            ids[...] = renumbered(ids, kept)
        self._rows = self.descriptions[kept]
        self._ids = {hash(row.tobytes()): index for index, row in enumerate(self._rows)}
        self._limit = max(_CROWDED_ABOVE, 2 * self.nbytes)

    def used_by(self, *in_use: np.ndarray) -> np.ndarray:
        """For each id, whether one of these arrays holds it."""
        used = np.arange(len(self._ids)) == NOTHING
        for ids in in_use:
            used[ids[ids >= 0]] = True
        return used


def renumbered(ids: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """What these ids become in a table of only the `kept` ones."""
    return np.where(ids < 0, ids, (np.cumsum(kept, dtype=np.int32) - 1)[ids])
