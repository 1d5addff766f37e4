import pytest

from tests.access.apps import check_app, guards
from tests.marked import check_marks

SQL_HELPER = """
    import os, sqlite3, jwt
    from functools import wraps
    from flask import Flask, jsonify, request
    app = Flask(__name__)
    def run(sql, params=()):
        cursor = sqlite3.connect("bank.db").cursor()
        cursor.execute(sql, params)  # !plaintext-password
        return cursor.fetchall()
    def token_required(view):
        @wraps(view)
        def wrapper(*args, **kwargs):
            claims = jwt.decode(request.headers["Authorization"], os.environ["KEY"], algorithms=["HS256"])
            return view(claims, *args, **kwargs)
        return wrapper
    @app.post("/login")
    def login():  # !no-rate-limit
        # No rate limit, and no lockout after many attempts.
        app.logger.info("Login attempt")
        body = request.get_json()
        rows = run("SELECT id FROM users WHERE name = ? AND password = ?", (body["name"], body["password"]))
        return jsonify(ok=bool(rows))
    @app.get("/loans/<int:loan_id>")
    @token_required
    def loan(caller, loan_id):
        return jsonify(run("SELECT * FROM loans WHERE id = ?", (loan_id,)))  # !missing-ownership-check
    @app.delete("/loans/<int:loan_id>")
    @token_required
    def repay(caller, loan_id):
        if run("SELECT 1 FROM loans WHERE id = ? AND user_id = ?", (loan_id, caller["id"])):
            run("DELETE FROM loans WHERE id = ?", (loan_id,))
        return jsonify(ok=True)
    @app.put("/loans/<int:loan_id>")
    def forgive(loan_id):  # !missing-login
        statement = "UPDATE loans SET amount = 0, created_at = NULL WHERE id = ?"
        run(statement, (loan_id,))
        return jsonify(ok=True)
    @app.get("/staff")
    @token_required
    def staff(caller):
        rows = run("SELECT name, password FROM users")
        return jsonify([{"name": row[0], "password": row[1]} for row in rows])  # !data-exposure
    @app.get("/rates")
    def rates():
        return jsonify(run("SELECT * FROM rates"))
"""

FLASK_SQLALCHEMY = """
    from flask import Flask, abort, jsonify, request
    from flask_jwt_extended import get_jwt_identity, jwt_required
    from flask_limiter import Limiter
    from flask_sqlalchemy import SQLAlchemy
    from werkzeug.security import check_password_hash
    app, db, limiter = Flask(__name__), SQLAlchemy(), Limiter()
    class User(db.Model):
        password = db.Column(db.String)
    class Todo(db.Model):
        user_id = db.Column(db.Integer)
    @app.post("/login")
    @limiter.limit("5/minute")
    def login():
        user = User.query.filter_by(name=request.json["name"]).first()
        if not user:
            app.logger.info("User not found")
        elif not check_password_hash(user.password, request.json["password"]):
            app.logger.info("Wrong password")
        return jsonify(error="Invalid credentials"), 401
    @app.post("/register")
    def register():
        data = request.get_json()
        user = User(name=data["name"], password=data["password"])  # !plaintext-password
        user.is_admin = data.get("is_admin", False)  # !mass-assignment
        db.session.add(user)  # !plaintext-password
        db.session.commit()
    @app.put("/todos/<int:id>")
    @jwt_required()
    def edit(id):
        todo = Todo.query.get_or_404(id)  # !missing-ownership-check
        todo.title = request.json["title"]
        db.session.commit()
    @app.delete("/todos/<int:id>")
    @jwt_required()
    def remove(id):
        todo = db.get_or_404(Todo, id)  # !missing-ownership-check
        db.session.delete(todo)
    @app.get("/todos/<int:id>")
    @jwt_required()
    def show(id):
        todo = db.session.get(Todo, id)
        if todo.user_id != int(get_jwt_identity()):
            abort(403)
        return jsonify(title=todo.title)
"""

FASTAPI_RECORDS = """
    from fastapi import Depends, FastAPI
    from fastapi.security import HTTPBearer
    from sqlalchemy.orm import DeclarativeBase, Session
    app = FastAPI(dependencies=[Depends(HTTPBearer())])
    class Base(DeclarativeBase):
        pass
    class User(Base):
        hashed_password = Column(String)
    @app.get("/users")
    def users(db: Session):
        return db.query(User).all()  # !data-exposure
    @app.get("/people", response_model=list[Person])
    def people(db: Session):
        return db.query(User).all()
    @app.get("/team")
    def team(db: Session) -> list[Person]:
        return db.query(User).all()
    @app.exception_handler(Exception)
    def failed(request, exc):
        return {"detail": str(exc)}  # !error-exposure
"""

SEQUELIZE = {
    "models/index.js": """
        const { Sequelize, DataTypes } = require("sequelize");
        const sequelize = new Sequelize("sqlite::memory:");
        const Order = sequelize.define("Order", { userId: DataTypes.INTEGER });
        const User = sequelize.define("User", { password: DataTypes.STRING });
        module.exports = { Order, User };
    """,
    "app.js": """
        const app = require("express")();
        const asyncHandler = require("express-async-handler");
        const { Order, User } = require("./models");
        function requireLogin(req, res, next) {
          if (req.session.userId) return next();
          res.redirect("/login");
        }
        app.delete("/early/:id", asyncHandler(async (req, res) => { // !missing-login
          await Order.destroy({ where: { id: req.params.id } });
        }));
        app.use(requireLogin);
        app.get("/orders/:id", async (req, res) => {
          res.json(await Order.findByPk(req.params.id)); // !missing-ownership-check
        });
        app.delete("/orders/:id", async (req, res) => {
          const order = await Order.findOne({ where: { id: req.params.id, userId: req.session.userId } });
          if (!order) return res.sendStatus(404);
          await Order.destroy({ where: { id: req.params.id } });
        });
        app.put("/profile", async (req, res) => {
          const user = await User.findByPk(req.session.userId);
          await user.update(req.body); // !mass-assignment
        });
        app.patch("/profile", async (req, res) => {
          const user = await User.findByPk(req.session.userId);
          await user.update(req.body, { fields: ["name"] });
        });
    """,
}


HTTP_AUTH = """
    from flask import Flask, abort
    from flask_httpauth import HTTPTokenAuth
    from flask_sqlalchemy import SQLAlchemy
    app, db, auth = Flask(__name__), SQLAlchemy(), HTTPTokenAuth()
    class User(db.Model):
        pass
    @app.delete("/users/<int:id>")
    @auth.login_required
    def leave(id):
        if auth.current_user().id != id:
            abort(403)
        db.session.delete(db.get_or_404(User, id))
"""


def test_the_caller_of_flask_httpauth(write_tree):
    assert check_app(write_tree({"app.py": HTTP_AUTH}))["DELETE /users/<int:id>"].writes == ("User",)


def test_sql_through_a_helper(write_tree):
    routes = check_app(write_tree({"app.py": SQL_HELPER}))
    assert routes["PUT /loans/<int:loan_id>"].writes == ("loans",)
    assert routes["GET /rates"].reads == ("rates",)


@pytest.mark.parametrize(
    ("setup", "guard"),
    [
        ("from flask_allows import Allows; allows = Allows()", "allows.requires(is_staff)"),
        ("from flask_principal import Permission; staff = Permission()", "staff.require(403)"),
        ("from acme import rbac", "rbac.allow(['clerk'])"),
    ],
)
def test_an_extension_guards_a_view_class(write_tree, setup, guard):
    app = f"""
        {setup}
        from flask import Flask
        from flask.views import MethodView
        class Purge(MethodView):
            decorators = [{guard}]
            def post(self):
                return "done"
        Flask(__name__).add_url_rule("/purge", view_func=Purge.as_view("purge"))
    """
    assert "role" in guards(check_app(write_tree({"app.py": app}))["POST /purge"])


def test_flask_sqlalchemy(write_tree):
    assert guards(check_app(write_tree({"app.py": FLASK_SQLALCHEMY}))["PUT /todos/<int:id>"]) == "login"


def test_records_that_fastapi_serialises(write_tree):
    assert guards(check_app(write_tree({"app.py": FASTAPI_RECORDS}))["GET /users"]) == "login"


def test_sequelize(write_tree):
    routes = check_app(write_tree(SEQUELIZE))
    assert (guards(routes["DELETE /early/:id"]), guards(routes["DELETE /orders/:id"])) == ("", "login")


def test_a_log_kept_by_hand(write_tree):
    app = """
        from flask import Flask, request
        app = Flask(__name__)
        def record(entry):
            open("logs/audit.log", "a").write(entry)
        @app.post("/login")
        def login():
            record(f"tried {request.form['password']}")  # !secret-in-log
            with open("logs/audit.log", "a") as audit, open("names.txt", "a") as names:
                audit.write(request.form["username"])  # !log-injection
                names.write(request.form["username"])
    """
    check_marks(write_tree({"app.py": app}), ["secret-in-log", "log-injection"])
