"""Go's standard library, web frameworks and database libraries."""

import codecourt
from tests.marked import check_marks


def routes_of(root):
    case = codecourt.audit(root, only=["code"])
    return {(*route.methods, route.url): bool(route.login) for route in case.routes}


def test_standard_library(write_tree):
    code = """
        package main
        import (
            "archive/zip"; "crypto/des"; "crypto/md5"; "crypto/tls"; "fmt"; "html"; "html/template"
            "math/rand"; "net/http"; "os"; "os/exec"; "path/filepath"
        )
        func handle(w http.ResponseWriter, r *http.Request) {
            q := r.FormValue("q")
            exec.Command("sh", "-c", "ls "+q) // !command-injection
            exec.Command("git", "clone", q) // !command-injection
            exec.Command("git", "clone", "--", q)
            exec.Command("echo", q)
            fmt.Fprintf(w, "<p>%s</p>", q) // !xss
            fmt.Fprintf(w, "<p>%s</p>", html.EscapeString(q)) // ~xss
            _ = template.HTML(q) // !xss
            template.New("t").Parse(q) // !template-injection
            http.Get(q) // !ssrf
            http.Get("https://example.com/" + q) // ~ssrf
            http.Redirect(w, r, q, 302) // !open-redirect
            http.SetCookie(w, &http.Cookie{Name: "session", HttpOnly: true}) // !insecure-cookie
            http.SetCookie(w, &http.Cookie{Name: "session", HttpOnly: true, Secure: r.TLS != nil})
            w.Header().Set("Content-Type", "application/json")
            fmt.Fprintf(w, `{"q": %q}`, q)
        }
        func unpack(name string) {
            archive, _ := zip.OpenReader(name)
            for _, file := range archive.File {
                os.Create(filepath.Join("out", file.Name)) // !path-traversal
            }
        }
        func weak(password string) {
            md5.Sum([]byte(password)) // !weak-password-hash
            token := rand.Int63() // !weak-random
            des.NewCipher(nil) // !weak-cipher
            _ = &tls.Config{InsecureSkipVerify: true} // !tls-unverified
        }
    """
    check_marks(write_tree({"main.go": code}))


def test_gin_with_gorm_and_sqlx(write_tree):
    code = """
        package main
        import ("github.com/gin-gonic/gin"; "github.com/jmoiron/sqlx"; "gorm.io/gorm")
        var db *gorm.DB
        var raw *sqlx.DB
        type Filter struct{ Name, Sort string }
        func member() gin.HandlerFunc {
            return func(c *gin.Context) {
                if _, ok := c.Get("user"); !ok { c.AbortWithStatus(401); return }
                c.Next()
            }
        }
        func list(c *gin.Context) {
            var filter Filter
            if err := c.ShouldBindJSON(&filter); err != nil { return }
            c.SetCookie("session", "a", 60, "/", "", true, true)
            c.SetCookie("session", "a", 60, "/", "", false, true) // !insecure-cookie
            var found []Filter
            db.Where("name = ?", filter.Name).Find(&found)
            db.Where(&Filter{Name: filter.Name}).Find(&found)
            db.Model(&Filter{}).Order(filter.Sort).Find(&found) // !sql-injection
            raw.Select(&found, "SELECT * FROM t WHERE a = "+c.Query("a")) // !sql-injection
        }
        func main() {
            r := gin.Default()
            r.GET("/open", list)
            api := r.Group("/api")
            api.Use(member())
            api.Group("/v1").POST("/items/:id", list)
        }
    """
    root = write_tree({"main.go": code})
    check_marks(root)
    assert routes_of(root) == {("GET", "/open"): False, ("POST", "/api/v1/items/:id"): True}


def test_echo_and_beego(write_tree):
    code = """
        package main
        import (
            "github.com/beego/beego/v2/server/web"
            "github.com/labstack/echo/v4"
            "github.com/labstack/echo/v4/middleware"
        )
        type Pages struct{ web.Controller }
        func (p *Pages) Get() {
            p.Ctx.WriteString(p.GetString("name")) // !xss
        }
        func main() {
            web.Router("/pages", &Pages{})
            e := echo.New()
            e.Group("/staff", middleware.BasicAuth(nil)).GET("/file", func(c echo.Context) error {
                return c.File(c.QueryParam("name")) // !path-traversal
            })
        }
    """
    root = write_tree({"main.go": code})
    check_marks(root)
    assert routes_of(root) == {("GET", "/pages"): False, ("GET", "/staff/file"): True}


def test_routers_that_keep_the_standard_handlers(write_tree):
    code = """
        package main
        import ("net/http"; "github.com/go-chi/chi/v5")
        import ("github.com/gorilla/mux"; "github.com/gorilla/sessions")
        var store = sessions.NewCookieStore(nil)
        func gate(next http.Handler) http.Handler {
            return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
                session, _ := store.Get(r, "s")
                if session.Values["id"] == nil { http.Error(w, "no", http.StatusUnauthorized); return }
                next.ServeHTTP(w, r)
            })
        }
        func logged(next http.Handler) http.Handler {
            return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(w, r) })
        }
        func show(w http.ResponseWriter, r *http.Request) {
            http.ServeFile(w, r, chi.URLParam(r, "name")) // !path-traversal
            http.ServeFile(w, r, mux.Vars(r)["name"]) // !path-traversal
        }
        func main() {
            http.HandleFunc("GET /plain", show)
            http.Handle("/wrapped", gate(http.HandlerFunc(show)))
            inner := http.NewServeMux()
            inner.HandleFunc("DELETE /inner", show)
            http.ListenAndServe(":80", gate(logged(inner)))
            c := chi.NewRouter()
            c.Route("/chi", func(c chi.Router) {
                c.Get("/open", show)
                c.With(gate).Put("/closed", show)
            })
            m := mux.NewRouter().PathPrefix("/mux").Subrouter()
            m.Use(gate)
            m.HandleFunc("/closed", show).Methods(http.MethodPost)
        }
    """
    root = write_tree({"main.go": code})
    check_marks(root)
    assert routes_of(root) == {
        ("GET", "/plain"): False,
        ("ANY", "/wrapped"): True,
        ("DELETE", "/inner"): True,
        ("GET", "/chi/open"): False,
        ("PUT", "/chi/closed"): True,
        ("POST", "/mux/closed"): True,
    }
