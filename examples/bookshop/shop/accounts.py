from functools import wraps

from flask import abort, session
from werkzeug.security import check_password_hash

from shop.database import connection


def sign_in(email, password):
    customer = connection().execute("SELECT * FROM customers WHERE email = ?", (email,)).fetchone()
    if customer is None or not check_password_hash(customer["password_hash"], password):
        abort(401)
    session["customer_id"] = customer["id"]


def login_required(view):
    @wraps(view)
    def guarded(*args, **kwargs):
        if "customer_id" not in session:
            abort(401)
        return view(*args, **kwargs)

    return guarded
