from reddog_ledger.store import log, workers
from tests.support import balances, play


def test_workers_rebuild_and_audit_a_ledger_on_any_engine(ledger, monkeypatch):
    for _ in range(10):
        play(ledger, "5h 9c 7d", {"ann": 5, "bo": 10}, raises=["ann"])
    monkeypatch.setattr(log, "PAGE", 50)
    monkeypatch.setattr(workers, "wanted_for", lambda records: 1 if records else 0)
    ledger.rebuild()
    audit = ledger.audit()
    assert (audit.ok, audit.hands) == (True, 10)
    assert balances(ledger) == {"ann": 1_200, "bo": 1_200}
