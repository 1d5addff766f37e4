from shop.database import connection

SORT_COLUMNS = ("title", "author", "price")


def list_books(sort):
    if sort not in SORT_COLUMNS:
        sort = "title"
    rows = connection().execute(f"SELECT id, title, author, price FROM books ORDER BY {sort}")
    return [dict(row) for row in rows]


def search_books(words):
    query = f"SELECT id, title FROM books WHERE title LIKE '%{words}%'"
    return [dict(row) for row in connection().execute(query)]


def find_book(book_id):
    row = connection().execute("SELECT * FROM books WHERE id = ?", (book_id,)).fetchone()
    return dict(row) if row else None
