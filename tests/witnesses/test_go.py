"""The Go language: packages, types, pointers and control flow, seen through the flows that they carry."""

import pytest

from codecourt.analysis.languages.go import LANGUAGE
from codecourt.analysis.languages.go.resolver import GoResolver
from tests.marked import check_marks

GO_MOD = {"go.mod": "module example.com/shop/v2\n"}


def test_flows_cross_files_packages_and_interfaces(write_tree):
    files = {
        "api/server.go": """
            package api
            import ("net/http"; "example.com/shop/v2/store")
            type Finder interface { Find(name string) error }
            type base struct{ orders Finder }
            type Server struct { base; users *store.Users }
            func param(r *http.Request) (string, string, error) { return "id", r.FormValue("q"), nil }
        """,
        "api/handlers.go": """
            package api
            import "net/http"
            func (s *Server) List(w http.ResponseWriter, r *http.Request) {
                column, name, err := param(r)
                if err != nil { return }
                s.users.Sorted(column)
                s.users.Named(name)
                s.orders.Find(name)
            }
        """,
        "store/types.go": """
            package store
            import "database/sql"
            type Users struct{ db *sql.DB }
            type Orders struct{ *sql.DB }
        """,
        "store/queries.go": """
            package store
            func (u *Users) Sorted(by string) { u.db.Query("SELECT * FROM users ORDER BY " + by) }
            func (u *Users) Named(name string) {
                u.db.Query("SELECT * FROM users WHERE name = ?", name)
                u.db.Query("SELECT * FROM users WHERE name = '" + name + "'") // !sql-injection
            }
            func (o Orders) Find(name string) error {
                _, err := o.Exec("CALL find(" + name + ")") // !sql-injection
                return err
            }
        """,
    }
    check_marks(write_tree(GO_MOD | files))


def test_values_keep_their_data(write_tree):
    code = """
        package main
        import ("encoding/json"; "flag"; "fmt"; "net/http"; "os"; "strings")
        type Name string
        type Inner struct{ Path string }
        type Outer struct { Inner; Fixed string }
        func swap(a, b *string) { *a, *b = *b, *a }
        func add(b *strings.Builder, s string) { fmt.Fprintf(b, "dir/%s", s) }
        func handle(w http.ResponseWriter, r *http.Request) {
            q := r.URL.Query().Get("q")
            var body Inner
            json.NewDecoder(r.Body).Decode(&body)
            os.Open(body.Path) // !path-traversal
            outer := Outer{Inner: Inner{Path: q}, Fixed: "a"}
            os.Open(outer.Path) // !path-traversal
            os.Open(outer.Fixed)
            os.Open(string(Name(q))) // !path-traversal
            a, b := q, "fixed"
            swap(&a, &b)
            os.Open(a)
            os.Open(b) // !path-traversal
            var text strings.Builder
            add(&text, q)
            os.Open(text.String()) // !path-traversal
            names := append([]string{"x"}, q)
            os.Open(names[0])
            for _, name := range names {
                os.Open(name) // !path-traversal
            }
            results := make(chan string)
            go func() { results <- q }()
            select {
            case got := <-results:
                os.Open(got) // !path-traversal
            }
            if q := "shadow"; q != "" { os.Open(q) }
            os.Open(q) // !path-traversal
            verbose := false
            flag.BoolVar(&verbose, "v", false, "")
            if verbose {
                os.Open(q) // !path-traversal
            }
            var any interface{} = q
            switch v := any.(type) {
            case string:
                os.Open(v) // !path-traversal
            }
            switch kind := 1; kind {
            case 1:
                a = q
                fallthrough
            case 2:
                os.Open(a) // !path-traversal
            default:
                os.Open(q)
            }
        }
    """
    check_marks(write_tree({"main.go": code}))


def test_checks_acquit(write_tree):
    code = """
        package main
        import ("errors"; "net/http"; "os"; "path/filepath"; "regexp"; "strconv"; "strings")
        var allowed = map[string]bool{"a": true}
        var word = regexp.MustCompile(`^\\w+$`)
        func check(s string) error {
            if !word.MatchString(s) { return errors.New("bad") }
            return nil
        }
        func handle(w http.ResponseWriter, r *http.Request) {
            a, b, c := r.FormValue("a"), r.FormValue("b"), r.FormValue("c")
            d, e := r.FormValue("d"), r.FormValue("e")
            if allowed[a] {
                os.Open(a) // ~path-traversal
            }
            if _, ok := allowed[a]; ok {
                os.Open(a) // ~path-traversal
            }
            check(b)
            os.Open(b) // !path-traversal
            if err := check(b); err != nil { return }
            os.Open(b) // ~path-traversal
            if _, err := strconv.Atoi(c); err != nil { return }
            os.Open(c) // ~path-traversal
            os.Open(filepath.Clean(d)) // !path-traversal
            os.Open(filepath.Join("root", filepath.Clean("/"+d))) // ~path-traversal
            switch {
            case strings.Contains(e, ".."):
                os.Open(e) // !path-traversal
            default:
                os.Open("files/" + e) // ~path-traversal
            }
        }
    """
    check_marks(write_tree({"main.go": code}))


@pytest.mark.parametrize(
    ("texts", "module", "found"),
    [
        (GO_MOD, "example.com/shop/v2/db/sql", "db/sql/"),
        (GO_MOD, "example.com/shop/v2", "/"),
        (GO_MOD, "example.com/other/db/sql", None),
        ({"db/go.mod": "module data\r\n"}, "data/sql", "db/sql/"),
        ({}, "github.com/owner/shop/db/sql", "db/sql/"),
        ({"sql/a.go": ""}, "database/sql", None),
    ],
)
def test_imports_resolve(texts, module, found):
    assert GoResolver(texts | {"main.go": "", "db/sql/a.go": ""}).resolve("main.go", module) == found


def test_any_cut_of_a_file_is_lowered():
    code = b"""package p
        import x "a/b"
        type T struct{ U; a, b int }; type I interface{ M(a int) error }
        func (t *T) M(a ...int) (n int, err error) {
            for i, v := range a { n++; *t = T{a: v, U: U{i}} }
            switch v := x.F().(type) { case int: return v, nil }
            select { case c <- 1: default: }
            defer func() { n = new(T).a }()
            return
        }"""
    lowered = [
        LANGUAGE.lower("a.go", code[:cut] + code[cut + gap :]) for cut in range(len(code)) for gap in (3, 999)
    ]
    assert {module.namespace for module in lowered} == {"/"}
