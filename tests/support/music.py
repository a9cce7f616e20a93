"""Picking rows from the music world, and summing up what an account changed."""

from collections import Counter

from support.worlds import query


def row(sql):
    return query("music", f"{sql} ORDER BY ALL LIMIT 1")[0]


def ops(account):
    return Counter((change["table"], change["op"]) for change in account.change())
