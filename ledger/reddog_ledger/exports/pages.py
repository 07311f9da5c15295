"""Self-contained HTML pages. Every value is escaped unless a template says otherwise."""

from functools import cache
from typing import Any

from reddog_schemas.money import format_money


def render_page(template: str, **values: object) -> str:
    return str(_environment().get_template(template).render(values))


@cache
def _environment() -> Any:
    """It keeps the compiled templates, and compiling one takes far longer than filling it."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("reddog_ledger.exports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["money"] = format_money
    return environment
