import os

from flask import Flask, abort, request, send_file, session
from markupsafe import escape

from shop import catalogue, database
from shop.accounts import login_required, sign_in

INVOICES = "/var/lib/bookshop/invoices"

app = Flask(__name__)
app.secret_key = "marmaladequill"
app.teardown_appcontext(database.close)


@app.post("/login")
def login():
    sign_in(request.form["email"], request.form["password"])
    return "", 204


@app.get("/books")
def books():
    return {"books": catalogue.list_books(request.args.get("sort"))}


@app.get("/books/<int:book_id>")
def book(book_id):
    return catalogue.find_book(book_id) or abort(404)


@app.get("/search")
def search():
    words = request.args.get("q", "").strip()
    found = catalogue.search_books(words)
    return f"<h1>{len(found)} books match {escape(words)}</h1>"


@app.get("/invoices")
@login_required
def invoice():
    name = request.args["name"]
    return send_file(os.path.join(INVOICES, str(session["customer_id"]), name))
