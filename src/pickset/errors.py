"""The one exception that users are meant to read."""

import importlib
from types import ModuleType


class PicksetError(Exception):
    """Bad input or a missing piece. The message names the cause and the fix; commands print it with no traceback."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise PicksetError(
            f'This needs {module}. Install it by running, in your copy of pickset: pip install ".[{extra}]"'
        ) from error
