"""Where work is kept that can be done again."""

import os
from pathlib import Path

import platformdirs


def cache_root() -> Path:
    return Path(os.environ.get("PICKSET_CACHE") or platformdirs.user_cache_dir("pickset"))
