"""Self-contained HTML pages. Every value is escaped unless a template says otherwise."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from reddog_schemas.money import format_money


def render_page(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    """It keeps the compiled templates, and compiling one takes far longer than filling it."""
    environment = Environment(
        loader=PackageLoader("reddog_ledger.exports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["money"] = format_money
    return environment
