"""The two documents of a dispute: the letter to the patron, and the regulator's case file."""

from reddog_schemas.answers.errors import Warned
from reddog_schemas.base import Instant, Shape


class DocumentWritten(Warned):
    dispute: str
    file: str
    issued: Instant


class Document(Shape):
    """A page, for whoever writes it to a file."""

    text: str
    written: DocumentWritten
