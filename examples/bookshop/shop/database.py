import sqlite3

from flask import g


def connection() -> sqlite3.Connection:
    """One connection for each request."""
    if "db" not in g:
        g.db = sqlite3.connect("bookshop.db")
        g.db.row_factory = sqlite3.Row
    return g.db


def close(_error):
    if db := g.pop("db", None):
        db.close()
