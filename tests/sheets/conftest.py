import pytest


@pytest.fixture
def location(path):
    """Reading a sheet is the same on any engine, so one will do."""
    return str(path)
