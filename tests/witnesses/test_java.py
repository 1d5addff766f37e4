"""Java as a language: what must flow, and what must not, through each of its constructs."""

import random

import pytest

from codecourt.analysis.languages.java import LANGUAGE
from codecourt.analysis.languages.java.settings import read_settings
from tests.marked import check_marks

SERVLET = """package shop;
import java.io.*;
import java.util.*;
import java.util.function.*;
import jakarta.servlet.http.*;
public class Page extends HttpServlet {
    private java.sql.Statement db;
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws Exception {
        String input = request.getParameter("q");
        %s
    }
    %s
}
"""

CONSTRUCTS = {
    "builders": (
        """StringBuilder sql = new StringBuilder("select 1 where a = ");
        db.execute(sql.toString());
        extend(sql, input);
        db.execute(sql.toString()); // !sql-injection
        db.execute("select %s".formatted(input)); // !sql-injection
        db.execute(String.format("select %d", Integer.parseInt(input))); // ~sql-injection""",
        'void extend(StringBuilder sql, String more) { sql.append("\'").append(more); }',
    ),
    "collections": (
        """List<String> list = new ArrayList<>();
        list.add("a"); list.add(input); list.add("b"); list.remove(0);
        db.execute(list.get(0)); // !sql-injection
        db.execute(list.get(1));
        Map<String, String> map = new HashMap<>();
        map.put("theirs", input); map.put("ours", "x");
        db.execute(map.get("ours"));
        for (Map.Entry<String, String> pair : map.entrySet()) db.execute(pair.getValue()); // !sql-injection
        db.execute(Optional.ofNullable(input).orElse("x")); // !sql-injection
        if (Set.of("a", "b").contains(input)) db.execute("select " + input); // ~sql-injection""",
        "",
    ),
    "overloads": (
        """db.execute(pick(input));
        db.execute(pick(input, 1)); // !sql-injection
        measure(input);""",
        """String pick(String a) { return "x"; }
        String pick(String a, int b) { return a; }
        int measure(String text) { return text.length(); }
        int measure(java.sql.Clob text) throws Exception { db.execute(text.toString()); return 0; }""",
    ),
    "inner classes": (
        """db.execute(new Box(input).open()); // !sql-injection
        db.execute(new Box().open());
        new Thread() { public void run() { db.execute(input); } }.start(); // !sql-injection
        new Inner().send(input);""",
        """static class Box {
            private final String held;
            Box() { this("x"); }
            Box(String held) { this.held = held; }
            String open() { return held; }
        }
        class Inner { void send(String sql) { db.execute(sql); } } // !sql-injection""",
    ),
    "lambdas": (
        """Function<String, String> wrap = text -> "'" + text + "'";
        db.execute(wrap.apply(input)); // !sql-injection
        Supplier<String> fixed = () -> "x";
        db.execute(fixed.get());
        List.of(input).stream().map(String::trim).forEach(this::send);""",
        "void send(String sql) { db.execute(sql); } // !sql-injection",
    ),
    "records and Lombok": (
        """var pair = new Pair(input, "x");
        db.execute(pair.left()); // !sql-injection
        db.execute(pair.right());
        Object any = pair;
        if (any instanceof Pair(String left, var right)) db.execute(left); // !sql-injection
        Bean bean = new Bean();
        bean.setName(input); bean.setKind("x");
        db.execute(bean.getName()); // !sql-injection
        db.execute(bean.getKind());""",
        """record Pair(String left, String right) { Pair { Objects.requireNonNull(left); } }
        @lombok.Data static class Bean { String name; String kind; }""",
    ),
    "switches": (
        """db.execute(switch (input) { case "a", "b" -> input; default -> "c"; });
        db.execute(switch (input) { case "a" -> "x"; default -> { yield input; } }); // !sql-injection
        Object any = input;
        db.execute(switch (any) { case String s when s.isEmpty() -> s; default -> ""; }); // !sql-injection
        String chosen = "x";
        switch ("ab".charAt(1)) { case 'a': chosen = input; break; default: break; }
        db.execute(chosen);
        switch (7 / 2) { case 3: case 4: chosen = input; }
        db.execute(chosen); // !sql-injection""",
        "",
    ),
    "text blocks and resources": (
        '''String sql = """
            select * from t
            where a = '%s'""".formatted(input);
        db.execute(sql); // !sql-injection
        try (var in = new BufferedReader(new InputStreamReader(request.getInputStream()))) {
            db.execute(in.readLine()); // !sql-injection
        } catch (IOException | RuntimeException e) { throw e; } finally { input = ""; }
        db.execute(input);''',
        "",
    ),
    "patterns": (
        """if (input.matches("[a-z]+")) db.execute("select " + input); // ~sql-injection
        if (WORD.matcher(input).matches()) db.execute("select " + input); // ~sql-injection
        if (WORD.matcher(input).find()) db.execute("select " + input); // !sql-injection""",
        'static final java.util.regex.Pattern WORD = java.util.regex.Pattern.compile("[a-z]+");',
    ),
}


@pytest.mark.parametrize("name", CONSTRUCTS)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_construct(write_tree, name, newline):
    check_marks(write_tree({"Page.java": (SERVLET % CONSTRUCTS[name]).replace("\n", newline)}))


def test_packages_static_imports_and_reflection(write_tree):
    body = """
        db.execute(shop.text.Text.echo(input)); // !sql-injection
        db.execute(fixed(input));
        Object made = Class.forName("shop.text.Text").getConstructor().newInstance();
        db.execute(((shop.text.Text) made).drop(input));
        db.execute(Class.forName("shop.text.Text").getMethod("echo").invoke(null, input)); // !sql-injection
    """
    page = (SERVLET % (body, "")).replace("import", "import static shop.text.Text.*;\nimport", 1)
    text = """package shop.text;
        public class Text {
            public static String echo(String s) { return s; }
            public static String fixed(String s) { return "x"; }
            public String drop(String s) { return "x"; }
        }"""
    check_marks(write_tree({"web/Page.java": page, "lib/Text.java": text}))


def test_sinks_of_the_jdk(write_tree):
    body = """
        new ProcessBuilder("sh", "-c", "ls " + input).start(); // !command-injection
        new ProcessBuilder("ls", input).start();
        Runtime.getRuntime().exec("ls " + input); // !command-injection
        new FileInputStream(new File("/data", input)); // !path-traversal
        new FileInputStream("/data/" + new File(input).getName()); // ~path-traversal
        var path = java.nio.file.Path.of("/data").resolve(input).normalize();
        if (path.startsWith("/data")) java.nio.file.Files.readString(path); // ~path-traversal
        new java.net.URL(input).openStream(); // !ssrf
        new java.net.URL("https://example.org/" + input).openStream(); // ~ssrf
        new ObjectInputStream(request.getInputStream()).readObject(); // !unsafe-deserialisation
        new javax.script.ScriptEngineManager().getEngineByName("js").eval(input); // !code-injection
        var xpath = javax.xml.xpath.XPathFactory.newInstance().newXPath();
        xpath.compile("//a[@b='" + input + "']"); // !xpath-injection
        var directory = new javax.naming.directory.InitialDirContext();
        directory.search("o=x", "(uid=" + input + ")", null); // !ldap-injection
        var factory = javax.xml.parsers.DocumentBuilderFactory.newInstance();
        factory.newDocumentBuilder().parse(request.getInputStream()); // !xxe
        factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
        factory.newDocumentBuilder().parse(request.getInputStream());
        response.sendRedirect(request.getParameter("to")); // !open-redirect
        String name = request.getParameter("name");
        PrintWriter out = response.getWriter();
        out.println("<p>" + name); // !xss
        out.println("<p>" + org.owasp.encoder.Encode.forHtml(name)); // ~xss
        response.setContentType("application/json");
        response.getWriter().println(name);
    """
    check_marks(write_tree({"Page.java": SERVLET % (body, "")}))


def test_cryptography_follows_properties(write_tree):
    code = """
        import java.security.*;
        import java.util.*;
        import javax.crypto.Cipher;
        class Keys {
            Properties settings = new Properties();
            void ciphers() throws Exception {
                Cipher.getInstance(settings.getProperty("old", "AES/GCM/NoPadding")); // !weak-cipher
                Cipher.getInstance(settings.getProperty("new", "DES"));
                Cipher.getInstance("AES"); // !weak-cipher
                Cipher.getInstance("RSA/ECB/OAEPPadding");
            }
            byte[] sign(String secret) throws Exception {
                return MessageDigest.getInstance("MD5").digest(secret.getBytes()); // !weak-hash
            }
            void draw() {
                byte[] buffer = new byte[16];
                new Random().nextBytes(buffer); // !weak-random
                String token = Base64.getEncoder().encodeToString(buffer);
                Random strong = new SecureRandom();
                long nonce = strong.nextLong();
            }
            class Lax implements javax.net.ssl.X509TrustManager {
                public void checkServerTrusted(X509Certificate[] chain, String type) {} // !tls-unverified
            }
        }
    """
    check_marks(
        write_tree({"Keys.java": code, "app.properties": "old = DES/CBC/NoPadding\nnew: AES/GCM/NoPadding\n"})
    )


def test_properties_as_people_write_them():
    text = "# a=1\r\n! b=2\r\n  c : x\\\r\n   y\r\nd=\\u00e9\r\ne=${HOME}\r\nf\r\n"
    files = {"a.properties": text, "messages_de.properties": "c=z", "src/test/t.properties": "c=z"}
    assert read_settings(files) == {"c": ["xy"], "d": ["é"], "f": [""]}


def test_broken_code_is_lowered_as_far_as_it_goes():
    chance = random.Random(1)
    for parts in CONSTRUCTS.values():
        source = (SERVLET % parts).encode()
        assert LANGUAGE.lower("Page.java", source).error_at is None
        for _ in range(40):
            cut = chance.randrange(len(source))
            damaged = source[:cut] + b" ) # " + source[cut + chance.randrange(60) :]
            assert LANGUAGE.lower("Page.java", damaged).namespace is not None
