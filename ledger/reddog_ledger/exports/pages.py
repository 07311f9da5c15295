"""Self-contained HTML pages. Every value is escaped unless a template says otherwise."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from reddog_ledger.money import format_money


def render_page(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader("reddog_ledger.exports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["money"] = format_money
    return environment.get_template(template).render(values)
