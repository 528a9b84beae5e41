"""Number each distinct description, so that offers are stored and scored as small ids."""

import numpy as np

NOTHING = 0  # the id of the all-zero description, which also stands for "no previous action"
_COMPACT_ABOVE = 500_000


class ActionTable:
    def __init__(self, description_size: int) -> None:
        self._rows = np.zeros((256, description_size), np.float32)
        self._ids = {self._rows[NOTHING].tobytes(): NOTHING}
        self._seen = np.zeros(0, np.float32)
        self._seen_ids: np.ndarray = np.zeros(0, np.int32)
        self._limit = _COMPACT_ABOVE

    @property
    def descriptions(self) -> np.ndarray:
        return self._rows[: len(self._ids)]

    def identify(self, actions: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """N x K ids for N offers, -1 where masked. Only offers that changed since the last call are looked up."""
        actions = np.asarray(actions, np.float32, order="C")
        if self._seen.shape != actions.shape:
            self._seen, self._seen_ids = np.full_like(actions, np.nan), np.zeros(actions.shape[:2], np.int32)
        changed = np.flatnonzero((actions != self._seen).reshape(len(actions), -1).any(1))
        if len(changed):
            self._seen[changed] = rows = actions[changed]
            count, ids = len(self._ids), self._ids
            keys = rows.view(f"V{rows.shape[-1] * 4}").ravel().tolist()
            self._seen_ids[changed] = found = np.reshape(
                [ids.setdefault(key, len(ids)) for key in keys], rows.shape[:2]
            )
            if len(ids) > len(self._rows):
                self._rows = np.resize(self._rows, (2 * len(ids), rows.shape[-1]))
            if len(ids) > count:
                self._rows[found] = rows
        return np.where(mask, self._seen_ids, np.int32(-1))

    def forget_unused(self, *in_use: np.ndarray) -> None:
        """Once the table is large, keep only the ids in these arrays, and renumber them there.

        This bounds memory in environments whose descriptions never repeat.
        """
        if len(self._ids) <= self._limit:
            return
        in_use = (*in_use, self._seen_ids)
        kept = np.unique(np.concatenate([[NOTHING], *(ids[ids >= 0] for ids in in_use)]))
        for ids in in_use:
            ids[...] = np.where(ids < 0, ids, np.searchsorted(kept, ids))
        self._rows = self._rows[kept]
        self._ids = {row.tobytes(): index for index, row in enumerate(self._rows)}
        self._limit = max(_COMPACT_ABOVE, 2 * len(kept))
