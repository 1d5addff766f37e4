"""Java's web frameworks: their routes, what protects them, and where their input goes."""

import codecourt
from codecourt.intake import take
from codecourt.witnesses.base import Scene
from tests.marked import check_marks

IMPORTS = """package shop;
import org.springframework.web.bind.annotation.*;
import org.springframework.stereotype.*;
import org.springframework.beans.factory.annotation.*;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.http.*;
import org.springframework.web.util.HtmlUtils;
"""


def spring(write_tree, others=(), **classes):
    return write_tree({f"src/{name}.java": IMPORTS + code for name, code in classes.items()} | dict(others))


def routes(root):
    return {(*each.methods, each.url): each for each in codecourt.audit(root, only=["code"]).routes}


def test_input_reaches_the_implementation_of_an_injected_bean(write_tree):
    root = spring(
        write_tree,
        Orders="""@RestController @RequestMapping("/orders") class Orders {
            @Autowired private Store store;
            @GetMapping("/{id}") Object one(@PathVariable long id) { return store.byId("" + id); }
            @GetMapping Object some(@RequestParam @Short String name) { return store.byName(name); }
            @PostMapping Object search(@RequestBody Search request) { return store.sorted(request.order()); }
        }""",
        Short="@interface Short {}",
        Search="record Search(String order) {}",
        Store="interface Store { Object byId(String id); Object byName(String n); Object sorted(String s); }",
        SqlStore="""@Service class SqlStore implements Store {
            private final JdbcTemplate jdbc;
            private jakarta.persistence.EntityManager entities;
            SqlStore(JdbcTemplate jdbc) { this.jdbc = jdbc; }
            public Object byId(String id) {
                return jdbc.queryForList("select * from o where id = " + id); // ~sql-injection
            }
            public Object byName(String name) {
                jdbc.queryForList("select * from o where name = ?", name);
                return jdbc.queryForList("select * from o where name = '" + name + "'"); // !sql-injection
            }
            public Object sorted(String by) {
                return entities.createQuery("from O order by " + by); // !sql-injection
            }
        }""",
    )
    convicted = [each for each in check_marks(root).findings if each.outcome.value == "convicted"]
    assert [each.message.split("`")[:2] for each in convicted] == [
        ["Request input from ", "name"],
        ["Request input from ", "request"],
    ]


def test_bodies_views_and_redirects(write_tree):
    code = """@Controller class Pages {
        @Value("${cipher}") String cipher;
        @GetMapping("/a") @ResponseBody String a(String name) { return "<p>" + name; } // !xss
        @GetMapping("/b") @ResponseBody String b(String name) { return HtmlUtils.htmlEscape(name); } // ~xss
        @GetMapping(path = "/c", produces = MediaType.APPLICATION_JSON_VALUE) @ResponseBody
        String c(String name) { return name; }
        @GetMapping("/d") String d(String to) { return "redirect:" + to; } // !open-redirect
        @GetMapping("/e") String e(String id) { return "redirect:/orders/" + id; } // ~open-redirect
        @GetMapping("/f") String f(String name, org.springframework.ui.Model model) {
            javax.crypto.Cipher.getInstance(cipher); // !weak-cipher
            model.addAttribute("name", name);
            return "greeting";
        }
    }"""
    check_marks(spring(write_tree, {"application.properties": "cipher=RC4"}, Pages=code))


def hits(root, tag):
    program = Scene(take(str(root)), 1).program
    return {program.sources.line(hit.site) - IMPORTS.count("\n"): hit for hit in program.hits(tag)}


def test_views_are_rendered_with_their_model(write_tree):
    code = """import org.springframework.web.servlet.ModelAndView; import jakarta.servlet.http.*;
    @Controller class Pages {
        @GetMapping("/a") String a(String q, org.springframework.ui.Model m) {
            m.addAttribute("term", q); return "a"; }
        @GetMapping("/b") ModelAndView b(String q) { return new ModelAndView("b").addObject("term", q); }
        @GetMapping("/c") ModelAndView c(String q) {
            var page = new ModelAndView(); page.addObject("term", q); page.setViewName("c"); return page; }
        @GetMapping("/d") void d(String q, HttpServletRequest in, HttpServletResponse out) {
            in.setAttribute("term", q); in.getRequestDispatcher("d.jsp").forward(in, out); }
    }"""
    rendered = hits(spring(write_tree, Pages=code), "render").values()
    assert {hit.call.args[0].literal: hit.value.fields["term"].origins() for hit in rendered} == {
        name: {"request"} for name in ("a", "b", "c", "d.jsp")
    }


def test_cookies_and_the_session(write_tree):
    code = """import jakarta.servlet.http.*;
    @RestController class Account { @PostMapping void set(String q, HttpServletResponse out, HttpSession s) {
        out.addCookie(new Cookie("a", q));
        Cookie b = new Cookie("b", q); b.setSecure(false); out.addCookie(b);
        Cookie c = new Cookie("token", q); c.setSecure(true); c.setPath("/"); out.addCookie(c);
        Cookie d = new Cookie("d", ""); d.setMaxAge(0); out.addCookie(d);
        ResponseCookie.from("e", q).path("/").build();
        ResponseCookie.from("f", q).secure(true).path("/").build();
        s.setAttribute("user", q);
    } }"""
    root = spring(write_tree, Account=code)
    assert set(hits(root, "insecure-cookie")) == {3, 4, 7}
    found = [each for each in codecourt.audit(root, only=["code"]).findings if "cookie" in each.rule]
    assert [each.rule for each in found if each.line == 5 + IMPORTS.count("\n")] == ["scriptable-cookie"]
    assert hits(root, "session-poisoning")[9].value.origins() == {"request"}


def test_mybatis_pastes_only_dollar_parameters(write_tree):
    mapper = """<mapper namespace="shop.UserMapper">
        <select id="sorted">select * from u <where>a = #{name}</where> order by ${by}</select>
        <select id="named">select * from u where a = #{name} <!-- ${name} --></select>
    </mapper>"""
    root = spring(
        write_tree,
        {"UserMapper.xml": mapper},
        UserMapper="""interface UserMapper {
            Object sorted(@Param("name") String a, @Param("by") String b); // !sql-injection
            Object named(String name);
            Object unmapped(String name);
            @Select("select * from u where a like '${name}'") Object like(String name); // !sql-injection
            @Select("select * from u where a = #{name}") Object equal(String name);
        }""",
        Users="""@RestController class Users {
            UserMapper users;
            @GetMapping("/") void all(String q) {
                users.sorted("x", q); users.named(q); users.unmapped(q); users.like(q); users.equal(q);
            }
        }""",
    )
    check_marks(root)


SECURED = """@RestController @RequestMapping("/api/") class Api {
    @GetMapping("/news") void news() {}
    @PostMapping("/news") void publish() {}
    @RequestMapping(value = "admin/users", method = RequestMethod.DELETE) void purge() {}
    @PreAuthorize("hasRole('AUDITOR')") @GetMapping({"/log", "/trail"}) void log() {}
}"""
CHAIN = """class Security {
    Object chain(HttpSecurity http) {
        return http%s.authorizeHttpRequests(rules -> rules
            .requestMatchers(HttpMethod.GET, "/api/news").permitAll()
            .requestMatchers("/api/admin/**").hasRole("ADMIN")
            .anyRequest().authenticated()).build();
    }
}"""


def test_the_filter_chain_and_annotations_protect_routes(write_tree):
    found = routes(spring(write_tree, Api=SECURED, Security=CHAIN % ""))
    assert {key: (route.login, route.role) for key, route in found.items()} == {
        ("GET", "/api/news"): (False, False),
        ("POST", "/api/news"): (True, False),
        ("DELETE", "/api/admin/users"): (True, True),
        ("GET", "/api/log"): (True, True),
        ("GET", "/api/trail"): (True, True),
    }
    assert found["POST", "/api/news"].csrf


def test_csrf_can_be_switched_off(write_tree):
    for setting in (".csrf(c -> c.disable())", ".csrf(AbstractHttpConfigurer::disable)", ".csrf().disable()"):
        assert not routes(spring(write_tree, Api=SECURED, Security=CHAIN % setting))["POST", "/api/news"].csrf


def test_servlets_and_jax_rs(write_tree):
    root = write_tree(
        {
            "A.java": """package shop; import javax.servlet.http.*;
                @javax.servlet.annotation.WebServlet(urlPatterns = "/a")
                class A extends HttpServlet {
                    void doPost(HttpServletRequest q, HttpServletResponse r) {}
                }""",
            "B.java": """package shop; import javax.servlet.http.*;
                class B extends HttpServlet { void doGet(HttpServletRequest q, HttpServletResponse r) {} }""",
            "WEB-INF/web.xml": """<web-app>
                <servlet><servlet-name>b</servlet-name><servlet-class>shop.B</servlet-class></servlet>
                <servlet-mapping><servlet-name>b</servlet-name><url-pattern>/b</url-pattern></servlet-mapping>
                </web-app>""",
            "C.java": """package shop; import jakarta.ws.rs.*;
                @Path("c") class C {
                    @GET @Path("{name}") @Produces("text/html")
                    String page(@PathParam("name") String name) { return name; } // !xss
                    @PUT @jakarta.annotation.security.RolesAllowed("editor")
                    String put(String body) { return body; }
                }""",
        }
    )
    check_marks(root)
    assert {key: route.role for key, route in routes(root).items()} == {
        ("POST", "/a"): False,
        ("GET", "/b"): False,
        ("GET", "/c/{name}"): False,
        ("PUT", "/c"): True,
    }
