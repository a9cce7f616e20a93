from ebench.world import Invariant

loan_counts = Invariant(
    "times_lent counts a book's loans",
    """SELECT book_id, count(member_id) AS counted FROM books LEFT JOIN loans USING (book_id)
       GROUP BY book_id, times_lent HAVING counted != times_lent""",
    repair=lambda world, row: world.update("books", row, times_lent=row["counted"]),
)
no_debt = Invariant("credit is never negative", "SELECT member_id FROM members WHERE credit < 0")
