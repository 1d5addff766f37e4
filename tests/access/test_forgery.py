from tests.marked import check_marks

RULES = ["csrf", "state-changing-get"]


def test_a_token_in_a_cookie_is_sent_unasked(write_tree):
    app = """
        const app = require("express")(), jwt = require("jsonwebtoken");
        const Note = require("mongoose").model("Note");
        app.get("/in", (req, res) => res.cookie("pass", jwt.sign({}, process.env.KEY)));
        app.post("/by-cookie", async (req, res) => { // !csrf
          const user = jwt.verify(req.cookies.pass, process.env.KEY);
          await Note.create({ owner: user.id });
        });
        app.get("/delete", async (req, res) => {
          const user = jwt.verify(req.headers.authorization, process.env.KEY);
          await Note.deleteMany({ owner: user.id });
        });
    """
    check_marks(write_tree({"app.js": app}), RULES)


def test_a_view_that_takes_any_method_takes_get(write_tree):
    app = """
        from django.contrib.auth.decorators import login_required
        from django.db import models
        from django.urls import path
        from django.views.decorators.http import require_POST
        MIDDLEWARE = ["django.middleware.csrf.CsrfViewMiddleware"]
        class Note(models.Model):
            pass
        @login_required
        def delete_all(request):  # !state-changing-get
            Note.objects.filter(owner=request.user).delete()
        @login_required
        def delete_if_posted(request):
            if request.method == "POST":
                Note.objects.filter(owner=request.user).delete()
        @login_required
        @require_POST
        def delete_by_post(request):
            Note.objects.filter(owner=request.user).delete()
        urlpatterns = [path("a", delete_all), path("b", delete_if_posted), path("c", delete_by_post)]
    """
    check_marks(write_tree({"app.py": app}), RULES)
