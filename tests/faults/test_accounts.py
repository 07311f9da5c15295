"""A ledger that is shared among the accounts of one machine."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from reddog_ledger import Ledger
from tests.faults.processes import as_account, child
from tests.scenes import books_of
from tests.support import balances, refused

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other accounts")

OWNER, OTHER, STAFF = 61_001, 61_002, 61_003


@pytest.fixture(params=[0o777, 0o755], ids=["open folder", "closed folder"])
def file(request, unstaffed, path):
    """The ledger, where other accounts can reach it. They may read it, and only OWNER write it."""
    unstaffed.audit()  # The other accounts may be unable to import what has not been imported yet.
    unstaffed.close()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(shutil.copy(path, folder))
        for each, mode in (file.parent, request.param), (file, 0o664):
            os.chown(each, OWNER, STAFF)
            each.chmod(mode)
        yield file


def buy_in(file):
    with Ledger.open(file, by="pit") as ledger:
        return ledger.buy_in("ann", 1_00).balance / 100


def become(user, groups=()):
    os.setgroups(groups)
    os.setgid(user)
    os.setuid(user)


def test_a_reader_leaves_no_file_and_stops_no_writer(file):
    def read():
        with Ledger.open(file) as ledger:
            with refused("no_access"):
                ledger.buy_in("ann", 1_00)
            return ledger.audit().ok

    assert as_account(OTHER, read)
    assert list(file.parent.iterdir()) == [file]
    assert as_account(OWNER, lambda: buy_in(file)) == 1_001


def test_a_reader_that_stays_open_sees_each_write(file):
    def read(pipe):
        become(OTHER)
        with Ledger.open(file) as ledger:
            while True:
                pipe.send((balances(ledger)["ann"], ledger.audit().ok))
                pipe.recv()

    with child(read) as (_, pipe):
        assert pipe.recv() == (1_000, True)
        for _ in range(3):
            balance = as_account(OWNER, lambda: buy_in(file))
            pipe.send("look")
            assert pipe.recv() == (balance, True)


def test_a_read_that_a_checkpoint_overtook_is_refused_and_works_when_repeated(file):
    def read(pipe):
        become(OTHER)
        with Ledger.open(file) as ledger:
            with refused("ledger_busy", "changed while"), books_of(ledger).db.reading():
                pipe.send("reading")
                pipe.recv()
            pipe.send(balances(ledger)["ann"])

    with child(read) as (_, pipe):
        pipe.recv()
        with Ledger.open(file) as ledger:
            ledger.buy_in("ann", 1_00)
            ledger.forget_player("bo")
        pipe.send("go on")
        assert pipe.recv() == 1_001


@pytest.mark.parametrize("first", [OTHER, 0])
def test_the_side_files_of_another_writer_do_not_shut_out_the_owner(file, first):
    def write(pipe):
        become(first, [STAFF])
        os.umask(0o077)
        with Ledger.open(file, by="pit") as ledger:
            pipe.send(ledger.buy_in("ann", 1_00).position)
            pipe.recv()

    file.parent.chmod(0o775)
    with child(write) as (_, pipe):
        pipe.recv()
        assert as_account(OWNER, lambda: buy_in(file), [STAFF]) == 1_002


def test_a_side_file_that_another_program_left_is_named(file):
    def write():
        with refused("no_access", "reddog.db-shm the ledger's owner"):
            buy_in(file)

    shm = Path(f"{file}-shm")
    shm.write_bytes(bytes(32 << 10))
    os.chown(shm, OTHER, OTHER)
    shm.chmod(0o644)
    as_account(OWNER, write)
