from tests.access.apps import check_app, guards

FASTAPI = {
    "app/db.py": """
        from sqlalchemy import Column, ForeignKey, Integer, String, create_engine
        from sqlalchemy.orm import declarative_base, sessionmaker
        Base = declarative_base()
        SessionLocal = sessionmaker(bind=create_engine("sqlite://"))
        class User(Base):
            id = Column(Integer, primary_key=True)
            hashed_password = Column(String)
            role = Column(String)
        class Note(Base):
            owner_id = Column(ForeignKey("users.id"))
        class Product(Base):
            name = Column(String)
        def get_db():
            db = SessionLocal()
            try:
                yield db
            finally:
                db.close()
    """,
    "app/auth.py": """
        import os, secrets
        from fastapi import APIRouter, Depends, HTTPException
        from fastapi.security import OAuth2PasswordBearer
        from jose import jwt
        from passlib.context import CryptContext
        from pydantic import BaseModel
        from sqlalchemy.orm import Session
        from .db import User, get_db
        router = APIRouter(prefix="/auth")
        scheme = OAuth2PasswordBearer(tokenUrl="login")
        context = CryptContext(schemes=["bcrypt"])
        class Signup(BaseModel):
            email: str
            password: str
            role: str = "user"
        class Login(BaseModel):
            email: str
            password: str
        def get_current_user(token: str = Depends(scheme), db: Session = Depends(get_db)):
            claims = jwt.decode(token, os.environ["KEY"], algorithms=["HS256"])
            user = db.query(User).filter(User.id == claims["sub"]).first()
            if user is None:
                raise HTTPException(401)
            return user
        def require_admin(user: User = Depends(get_current_user)):
            if user.role != "admin":
                raise HTTPException(403)
            return user
        @router.post("/register")
        def register(body: Signup, db: Session = Depends(get_db)):
            db.add(User(hashed_password=context.hash(body.password), role=body.role))  # !mass-assignment
            db.commit()
        @router.post("/login")
        def login(body: Login, db: Session = Depends(get_db)):  # !no-rate-limit
            user = db.query(User).filter(User.email == body.email).first()
            if not user:
                raise HTTPException(404, "User not found")  # !user-enumeration
            if not context.verify(body.password, user.hashed_password):
                raise HTTPException(401, "Incorrect password")
            return {"token": jwt.encode({"sub": user.id}, os.environ["KEY"])}
        @router.post("/forgot-password")
        def forgot(email: str, db: Session = Depends(get_db)):
            user = db.query(User).filter(User.email == email).first()
            token = secrets.token_urlsafe()
            user.reset_token = token
            db.commit()
            return {"reset_token": token}  # !data-exposure
    """,
    "app/codes.py": """
        from fastapi import APIRouter, Depends, HTTPException
        from .db import User, get_db
        router = APIRouter()
        @router.post("/verify-otp")
        def verify(email: str, otp: str, db=Depends(get_db)):  # !no-rate-limit
            user = db.query(User).filter(User.email == email).first()
            if user.otp != otp:
                raise HTTPException(400)
    """,
    "app/notes.py": """
        from fastapi import APIRouter, Depends, HTTPException
        from sqlalchemy import select
        from .auth import get_current_user, require_admin
        from .db import Note, Product, User, get_db
        router = APIRouter()
        @router.get("/notes/{note_id}")
        def read(note_id: int, db=Depends(get_db), user=Depends(get_current_user)):
            return db.query(Note).filter(Note.id == note_id).first()  # !missing-ownership-check
        @router.get("/drafts/{note_id}")
        async def draft(note_id: int, db=Depends(get_db), user=Depends(get_current_user)):
            result = await db.execute(select(Note).where(Note.id == note_id))  # !missing-ownership-check
            return result.scalar_one_or_none()
        @router.get("/mine/{note_id}")
        async def mine(note_id: int, db=Depends(get_db), user=Depends(get_current_user)):
            note = (await db.execute(select(Note).where(Note.id == note_id))).scalar_one_or_none()
            if note.owner_id != user.id:
                raise HTTPException(403)
            return note
        @router.put("/notes/{note_id}")
        def edit(note_id: int, text: str, db=Depends(get_db), user=Depends(get_current_user)):
            note = db.query(Note).filter(Note.id == note_id).filter(Note.owner_id == user.id).first()
            note.text = text
            db.commit()
        @router.delete("/notes/{note_id}")
        def remove(note_id: int, db=Depends(get_db)):  # !missing-login
            db.delete(db.get(Note, note_id))
            db.commit()
        @router.get("/export/{note_id}")
        def export(note_id: int, db=Depends(get_db)):  # !missing-login
            return db.get(Note, note_id)
        @router.get("/products/{product_id}")
        def product(product_id: int, db=Depends(get_db)):
            return db.get(Product, product_id)
        @router.get("/admin/users")
        def users(db=Depends(get_db), user=Depends(get_current_user)):  # !missing-role-check
            return [{"id": each.id} for each in db.query(User).all()]
        @router.delete("/admin/users/{user_id}", dependencies=[Depends(require_admin)])
        def ban(user_id: int, db=Depends(get_db)):
            db.delete(db.get(User, user_id))
    """,
    "app/main.py": """
        from fastapi import FastAPI
        from fastapi.middleware.cors import CORSMiddleware
        from . import auth, codes, notes
        app = FastAPI()
        app.add_middleware(CORSMiddleware, allow_origins=["*"], allow_credentials=True)  # !open-cors
        app.include_router(auth.router)
        app.include_router(codes.router)
        app.include_router(notes.router, prefix="/api")
    """,
}

FLASK = """
    import hashlib, os, sqlite3, traceback
    from functools import wraps
    from flask import Blueprint, Flask, abort, g, jsonify, redirect, request, session
    app = Flask(__name__)
    shop = Blueprint("shop", __name__, url_prefix="/shop")
    def get_db():
        if "db" not in g:
            g.db = sqlite3.connect("shop.db")
        return g.db
    def signed_in(view):
        @wraps(view)
        def wrapper(*args, **kwargs):
            if "user_id" not in session:
                return redirect("/login")
            return view(*args, **kwargs)
        return wrapper
    @app.before_request
    def tokens():
        token = request.headers.get("Authorization")
        if token:
            if session.get("user_id"):
                abort(400)
    @app.after_request
    def cors(response):
        response.headers["Access-Control-Allow-Origin"] = request.headers.get("Origin")  # !open-cors
        response.headers["Access-Control-Allow-Credentials"] = "true"
        return response
    @app.post("/login")
    def login():  # !no-rate-limit
        digest = hashlib.sha256(request.form["password"].encode()).hexdigest()  # !weak-password-hash
        query = "SELECT * FROM users WHERE name = ? AND password = ?"
        row = get_db().execute(query, (request.form["name"], digest)).fetchone()
        if row:
            session["user_id"] = row["id"]
        return redirect("/")
    @shop.get("/orders/<int:order_id>")
    @signed_in
    def order(order_id):
        query = "SELECT * FROM orders WHERE id = ?"
        row = get_db().execute(query, (order_id,)).fetchone()  # !missing-ownership-check
        return jsonify(dict(row))
    @shop.post("/orders/<int:order_id>/cancel")
    @signed_in
    def cancel(order_id):  # !csrf
        get_db().execute("DELETE FROM orders WHERE id = ? AND user_id = ?", (order_id, session["user_id"]))
        return redirect("/")
    @shop.get("/orders/delete")
    @signed_in
    def delete_all():  # !state-changing-get
        get_db().execute("DELETE FROM orders WHERE user_id = ?", (session["user_id"],))
        return redirect("/")
    @shop.get("/people")
    @signed_in
    def people():
        rows = get_db().execute("SELECT id, name, password FROM users").fetchall()
        return jsonify([dict(row) for row in rows])  # !data-exposure
    @shop.get("/names")
    @signed_in
    def names():
        rows = get_db().execute("SELECT id, name FROM users").fetchall()
        return jsonify([dict(row) for row in rows])
    @shop.get("/report")
    def report():
        if request.cookies.get("role") != "admin":  # !client-chosen-role
            abort(403)
        return "ok"
    @shop.post("/avatar")
    @signed_in
    def avatar():
        upload = request.files["file"]
        upload.save(os.path.join("static", upload.filename))  # !unrestricted-upload
        return "ok"
    @app.errorhandler(Exception)
    def failed(error):
        return jsonify(trace=traceback.format_exc()), 500  # !error-exposure
    app.register_blueprint(shop)
    app.run(debug=True)  # !debug-mode
"""

DJANGO = {
    "site/settings.py": """
        MIDDLEWARE = ["django.middleware.csrf.CsrfViewMiddleware"]
        REST_FRAMEWORK = {"DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"]}
    """,
    "shop/models.py": """
        from django.contrib.auth.models import AbstractUser
        from django.db import models
        class User(AbstractUser):
            pass
        class Invoice(models.Model):
            owner = models.ForeignKey(User, on_delete=models.CASCADE)
        class Product(models.Model):
            name = models.TextField()
    """,
    "shop/api.py": """
        from rest_framework import permissions, serializers, viewsets
        from .models import Invoice, Product, User
        class UserSerializer(serializers.ModelSerializer):
            class Meta:
                model = User
                fields = "__all__"  # !mass-assignment
        class ProductSerializer(serializers.ModelSerializer):
            class Meta:
                model = Product
                fields = "__all__"
        class Invoices(viewsets.ModelViewSet):
            queryset = Invoice.objects.all()  # !missing-ownership-check
        class MyInvoices(viewsets.ModelViewSet):
            queryset = Invoice.objects.all()
            def get_queryset(self):
                return Invoice.objects.filter(owner=self.request.user)
        class Users(viewsets.ModelViewSet):  # !missing-login
            queryset = User.objects.all()
            serializer_class = UserSerializer
            permission_classes = [permissions.AllowAny]
        class Products(viewsets.ReadOnlyModelViewSet):
            queryset = Product.objects.all()
            serializer_class = ProductSerializer
            permission_classes = [permissions.AllowAny]
    """,
    "shop/views.py": """
        from django.contrib.auth.decorators import login_required
        from django.contrib.auth.mixins import LoginRequiredMixin
        from django.http import JsonResponse
        from django.shortcuts import get_object_or_404
        from django.views.decorators.csrf import csrf_exempt
        from django.views.generic import DeleteView
        from .models import Invoice
        @login_required
        def invoice(request, pk):
            found = get_object_or_404(Invoice, pk=pk)  # !missing-ownership-check
            return JsonResponse({"total": found.total})
        @csrf_exempt  # !csrf
        @login_required
        def pay(request, pk):
            get_object_or_404(Invoice, pk=pk, owner=request.user).save()
        class Discard(LoginRequiredMixin, DeleteView):
            model = Invoice  # !missing-ownership-check
    """,
    "shop/urls.py": """
        from django.urls import include, path
        from rest_framework.routers import DefaultRouter
        from . import api, views
        router = DefaultRouter()
        router.register("invoices", api.Invoices)
        router.register("mine", api.MyInvoices)
        router.register("users", api.Users)
        router.register("products", api.Products)
        urlpatterns = [
            path("api/", include(router.urls)),
            path("invoice/<int:pk>", views.invoice),
            path("pay/<int:pk>", views.pay),
            path("discard/<int:pk>", views.Discard.as_view()),
        ]
    """,
}


def test_fastapi(write_tree):
    routes = check_app(write_tree(FASTAPI))
    assert guards(routes["POST /auth/login"]) == ""
    assert guards(routes["DELETE /api/admin/users/{user_id}"]) == "login role"
    assert routes["GET /api/notes/{note_id}"].reads == ("Note",)


def test_flask(write_tree):
    routes = check_app(write_tree({"app.py": FLASK}))
    assert guards(routes["POST /login"]) == ""
    cancel = routes["POST /shop/orders/<int:order_id>/cancel"]
    assert (guards(cancel), cancel.writes) == ("login", ("orders",))


def test_django(write_tree):
    routes = check_app(write_tree(DJANGO))
    assert guards(routes["ANY /invoice/<int:pk>"]) == "login csrf"
    assert guards(routes["ANY /pay/<int:pk>"]) == "login"
