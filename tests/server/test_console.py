from tests.cli.console.support import antes, on_a_pty


def test_a_console_signs_in_to_a_server_and_shows_neither_id_nor_pin(floor, staffed):
    with on_a_pty("T1", "--db", floor.url, REDDOG_TOKEN=floor.tokens["pit-1"]) as terminal:
        terminal.wait_for("Your staff id: ")
        terminal.send("dealer\n")
        terminal.wait_for("PIN: ")
        terminal.send("dealer-pin\n")
        assert b"dealer" not in terminal.received
        terminal.wait_for("ANTES, PLEASE")
        terminal.send("g 100\r1 5\r")
        terminal.wait_for("Ante: guest")
    assert b"dealer-pin" not in terminal.received
    assert list(antes(staffed).values()) == [5]
