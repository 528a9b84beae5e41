"""The templates. Everything that they print is escaped."""

from pathlib import Path
from typing import Any

import jinja2

from pickset.buy.catalogue import ITEMS

STATIC = Path(__file__).parent / "static"

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["ITEMS"] = ITEMS
_TEMPLATES.filters["dollars"] = lambda amount: "unknown" if amount is None else f"${amount:,}"
_TEMPLATES.filters["percent"] = lambda share: "n/a" if share is None else f"{share:.0%}"


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)
