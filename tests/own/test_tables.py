from datetime import datetime
from pathlib import Path

import duckdb
import pytest
from support.commands import ebench, edit

TICKETS = [
    (1041, "Charged twice, again", "AG-7", "open", True, 1249.5, datetime(2026, 3, 2, 9, 15)),
    (1042, "Café login fails", "AG-7", "open", False, 0, datetime(2026, 3, 25, 14, 5)),
    (1050, "Lost parcel", None, "open", False, 0, datetime(2026, 4, 1, 0, 30)),
    (1077, "Wrong size", "AG-7", "open", False, 19.99, datetime(2026, 5, 13, 12)),
    (1080, "Broken lid", "AG-12", "solved", True, 4.25, datetime(2026, 6, 7, 17, 45)),
]
FROM_A_SPREADSHEET = """\ufeffTicket export;;

Ticket ID;Subject;Agent ID;Status;VIP;Refund;Opened At;Team
1041;Charged twice, again;AG-7;Open;YES;1.249,50;02.03.2026 09:15;a
1042;Café login fails; AG-7 ;OPEN;no;;25.03.2026 2:05 PM;a
;;;;;;;

1050;Lost parcel;NULL;;0;0;1 Apr 2026 12:30 am;b
1077;Wrong size;AG-7;open;F;19,99;13/5/2026 12:00;b
1080;Broken lid;AG-12;solved;1;4,25;2026-06-07T17:45:00Z;b
"""


def imported(*arguments):
    result = ebench("import-world", "helpdesk", *arguments)
    assert result.returncode == 0, result.stdout
    return duckdb.connect().sql("FROM 'envs/helpdesk/world/tickets.parquet'").fetchall()


def test_csv_parquet_and_duckdb_give_one_world(desk):
    assert imported("tables") == TICKETS
    Path("parquet").mkdir()
    with duckdb.connect("desk.duckdb") as database:
        for name in ("agents", "tickets", "notes"):
            database.execute(f"CREATE TABLE {name} AS FROM 'tables/{name}.csv'")
            database.execute(f"COPY {name} TO 'parquet/{name.upper()}.parquet'")
    # Without --force, a world with another hash would be refused.
    assert imported("parquet") == imported("desk.duckdb") == TICKETS


def test_a_file_as_a_spreadsheet_saves_it(desk):
    Path("tables/tickets.csv").write_text(FROM_A_SPREADSHEET, newline="\r\n")
    assert imported("tables") == TICKETS
    notes = ebench("import-world", "helpdesk", "tables").stdout
    assert "left out Team" in notes and "column refund: 1 empty value(s) became 0.0" in notes


def test_ambiguous_dates_are_asked_about(desk):
    header = "ticket_id,subject,opened_at\n"
    Path("tables/tickets.csv").write_text(f"{header}1,a,01/01/2026\n2,b,02/03/2026\n")
    said = ebench("import-world", "helpdesk", "tables").stdout
    assert "line 3, column opened_at" in said and "--dates dmy or --dates mdy" in said
    assert imported("tables", "--dates", "mdy")[1][-1] == datetime(2026, 2, 3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1077,", "1041,", "line 5, column ticket_id: 1041 is already in tables/tickets.csv, line 2"),
        ("AG-12", "AG-13", "line 6, column agent_id: agents has no row AG-13"),
        ("solved", "done", 'line 6, column status: "done" is not one of: open, solved'),
        ("19.99", "$19.99", 'line 5, column refund: "$19.99" is not a number'),
        (
            "1050,Lost parcel",
            '1050,"Lost\nparcel",,open,,,2026-01-01\n1051,',
            "line 6, column subject: it is empty",
        ),
        ("12:00:00", "12:00:00+02:00", "line 5, column opened_at"),
        ("Wrong size", "Wrong, size", "line 5 has 8 field(s), and the header has 7"),
        ("Wrong size", '"Wrong size', "line 5: its quotes don't pair up"),
        ("agent_id", "assignee", "has no column agent_id"),
    ],
)
def test_a_bad_table_is_named_by_line_and_column(desk, old, new, message):
    edit("tables/tickets.csv", old, new)
    result = ebench("import-world", "helpdesk", "tables")
    assert result.returncode == 2 and "tables/tickets.csv" in result.stdout and message in result.stdout
    assert not Path("envs/helpdesk/world").exists()
