from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import duckdb
import pytest
from support.commands import ebench, edit

from ebench.own.cells import Spelling, values_of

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
1080;Broken lid;AG-12;solved;1;4,25;2026-06-07T17:45:00;b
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
            database.execute(f"CREATE TABLE _{name} AS FROM 'tables/{name}.csv'")
            database.execute(f"COPY _{name} TO 'parquet/{name.upper()}.parquet'")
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


def test_zoned_times_become_the_products_local_times(desk):
    times = ["2026-01-15 08:00:00+00", "2026-07-15T07:00Z", "2026-07-14 23:30-07:30"]
    lines = [f"{number},a,{time}" for number, time in enumerate(times)]
    Path("tables/tickets.csv").write_text("\n".join(["ticket_id,subject,opened_at", *lines]))
    local = [datetime(2026, month, 15, 9) for month in (1, 7, 7)]
    assert [row[-1] for row in imported("tables", "--timezone", "Europe/Berlin")] == local
    duckdb.connect().execute(
        "COPY (FROM read_csv('tables/tickets.csv', types = {opened_at: TIMESTAMPTZ})) TO 'tables/tickets.parquet'"
    )
    Path("tables/tickets.csv").unlink()
    assert "--timezone" in ebench("import-world", "helpdesk", "tables", "--force").stdout
    assert [row[-1] for row in imported("tables", "--timezone", "Europe/Berlin")] == local
    assert "Unknown time zone" in ebench("import-world", "helpdesk", "tables", "--timezone", "CEST").stdout


def test_a_date_may_be_midnight_in_its_own_zone_or_the_products():
    spelling = Spelling(timezone=ZoneInfo("America/New_York"))
    found = values_of(date, ["2026-03-31T00:00:00Z", "2026-03-31 04:00:00+00"], spelling)
    assert set(found.values()) == {date(2026, 3, 31)}


@pytest.mark.parametrize("separator", ",;\t")
def test_a_point_before_three_digits_is_asked_about(desk, separator):
    text = "ticket_id,subject,refund,opened_at\n1,a,48,2026-01-01\n2,b,1.120,2026-01-01\n"
    Path("tables/tickets.csv").write_text(text.replace(",", separator))
    assert "could be 1.12 or 1120.0" in ebench("import-world", "helpdesk", "tables").stdout
    assert [row[5] for row in imported("tables", "--decimal", "comma")] == [48, 1120]


def test_a_stored_decimal_is_never_in_doubt(desk):
    Path("tables/tickets.csv").unlink()
    row = "SELECT 1 AS ticket_id, 'a' AS subject, 1.120 AS refund, DATE '2026-01-01' AS opened_at"
    duckdb.connect().execute(f"COPY ({row}) TO 'tables/tickets.parquet'")
    assert imported("tables")[0][5] == imported("tables", "--decimal", "comma")[0][5] == 1.12


def test_a_choice_as_a_screen_shows_it(desk):
    edit("envs/helpdesk/schema.py", '"solved"]', '"solved", "on_hold"]')
    edit("tables/tickets.csv", "solved", "On hold")
    assert imported("tables")[-1][3] == "on_hold"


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
        ("12:00:00", "12:00:00Z", 'line 5, column opened_at: "2026-05-13 12:00:00Z" has a time zone'),
        ("12:00:00", "13:00 AM", "line 5, column opened_at"),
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
