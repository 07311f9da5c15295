from reddog_schemas.json_schema import documents
from tests.support import ROOT


def test_the_checked_in_json_schema_is_what_the_models_give():
    """To mend it: python -m reddog_schemas.json_schema schemas/json"""
    files = (ROOT / "schemas/json").iterdir()
    assert {file.name: file.read_text(encoding="utf-8") for file in files} == documents()
