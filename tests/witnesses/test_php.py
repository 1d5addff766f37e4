"""Plain PHP: its syntax, its includes, and its standard library."""

import codecourt
from codecourt.analysis.languages.php import LANGUAGE
from tests.marked import check_marks


def test_output_and_strings(write_tree):
    code = """
        <p><?= $_GET['a'] /* !xss */ ?></p>
        <p><?= htmlspecialchars($_GET['a']) /* ~xss */ ?></p>
        <?php
        $name = $_POST['name'] ?? '';
        echo "Hello ", $name; // !xss
        echo "Page $_GET[page]"; // !xss
        echo (int) $name; // ~xss
        printf('<b>%d</b>', $name); // ~xss
        print "<b>{$_SERVER['PHP_SELF']}</b>"; // !xss
        echo $_SERVER['REMOTE_ADDR'], $_FILES['f']['size'];
        $script = <<<SH
            ls $name
            SH;
        SYSTEM($script); // !command-injection
        `ping $name`; // !command-injection
        exec('ping ' . escapeshellarg($name)); // ~command-injection
        [$fixed, $given] = ['a', $name];
        readfile($fixed);
        readfile($given); // !path-traversal
        foreach ($_GET as $key => $value) {
            eval($key); // !code-injection
        }
        array_map(fn($each) => unserialize($each), [$name]); // !unsafe-deserialisation
        if (preg_match('/^[a-z]+$/', $name)) {
            include "pages/$name.php"; // ~path-traversal
        } elseif (preg_match('/^[a-z]+$/m', $name)) {
            include "pages/$name.php"; // !path-traversal
        }
        header("Location: $name"); // !open-redirect
        header("Location: /home?from=$name"); // ~open-redirect
        simplexml_load_string($name);
        simplexml_load_string($name, null, LIBXML_NOENT); // !xxe
        ldap_search($link, 'dc=a', "(uid=$name)"); // !ldap-injection
        curl_setopt($curl, CURLOPT_URL, $name); // !ssrf
        curl_setopt($curl, CURLOPT_SSL_VERIFYPEER, false); // !tls-unverified
        setcookie('session', 'a'); // !insecure-cookie
        setcookie('session', 'a', 0, '/', '', true, true);
        move_uploaded_file($_FILES['f']['tmp_name'], basename($_FILES['f']['name'])); // !unrestricted-upload
        $token = mt_rand(); // !weak-random
        md5($_POST['password']); // !weak-password-hash
    """
    check_marks(write_tree({"index.php": code}))


def test_escaping_helps_only_inside_quotes(write_tree):
    code = """<?php
        $db = new mysqli();
        $id = mysqli_real_escape_string($db, $_GET['id']);
        $db->query("SELECT * FROM t WHERE id = '$id'"); // ~sql-injection
        $db->query("SELECT * FROM t WHERE id = $id"); // !sql-injection
        mysqli_query($db, "SELECT 'x' FROM t ORDER BY " . addslashes($_GET['by'])); // !sql-injection
        $pdo = new PDO('sqlite:a');
        $pdo->prepare('SELECT * FROM t WHERE id = ?')->execute([$_GET['id']]);
        $pdo->exec('DELETE FROM t WHERE id = ' . $pdo->quote($_GET['id'])); // ~sql-injection
        if (!is_numeric($_GET['n'])) die('no');
        $pdo->query("SELECT * FROM t LIMIT {$_GET['n']}"); // ~sql-injection
        $row = $pdo->query('SELECT * FROM t')->fetch();
        echo "<p>{$row['comment']}</p>"; // !xss
    """
    check_marks(write_tree({"index.php": code}))


def test_includes_share_variables_and_other_scripts_do_not(write_tree):
    files = {
        "admin/page.php": """<?php
            require_once __DIR__ . '/../lib/login.php';
            require ROOT . 'lib/input.php';
            $body = "<h1>$title</h1>"; // !xss
            $file = $_GET['file'];
            include '../lib/layout.php';
        """,
        "lib/login.php": "<?php if (!isset($_SESSION['user'])) { header('Location: /'); exit; }",
        "lib/input.php": "<?php $title = $_GET['title'];",
        "lib/layout.php": """<?php
            echo $body;
            unlink($file); // !path-traversal
        """,
        "other.php": "<?php echo $title; unlink($file); $_GET['x'];",
    }
    case = check_marks(write_tree(files))
    logins = {route.url: bool(route.login) for route in case.routes}
    assert (logins["/admin/page.php"], logins["/other.php"]) == (True, False)


def test_namespaces_classes_and_traits(write_tree):
    files = {
        "index.php": """<?php
            use Shop\\{Tools\\Runner as Job, Printer};
            (new Job($_GET['a']))->start();
            Job::list('fixed');
            function show(Printer $printer) { $printer->show($_GET['b']); }
        """,
        "src/Runner.php": """<?php
            namespace Shop\\Tools;
            trait Runs {
                function run($line) { system($line); } // !command-injection
            }
            class Base { function __construct(protected string $line) {} }
            class Runner extends Base {
                use Runs;
                function __construct($name) { parent::__construct("ls $name"); }
                function start() { $this->run($this->line); }
                static function list($folder) { system("ls $folder"); }
            }
        """,
        "src/Printer.php": """<?php
            namespace Shop;
            interface Printer { function show($text); }
            class Page implements Printer {
                function show($text) { echo $text; } // !xss
            }
        """,
    }
    check_marks(write_tree(files))


def test_blade_templates_are_not_code(write_tree):
    case = codecourt.audit(
        write_tree({"a.blade.php": "@if ($a) <?php system($_GET[", "b.php": "<?php"}), only=["code"]
    )
    assert not [finding for finding in case.findings if finding.rule == "command-injection"]
    assert LANGUAGE.lower("a.blade.php", b"<?php f(").error_at is None


def test_any_cut_of_a_file_is_lowered():
    code = b"""<p><?= $a ?><?php namespace A; use B\\{C as D};
        class K extends D { use T; const N = 1; public ?D $d; function __construct(private int $n, ...$r) {} }
        foreach ($a as $k => [$x, 'y' => $y]) { try { echo "$x[k] {$y->z}"; } catch (E $e) {} }
        switch ($a) { case 1: $a[] .= K::N; default: match ($a) { 1 => new class {} }; }
        \\Route::middleware('a')->group(function () use (&$a) { \\Route::get('/', [K::class, 'm']); });"""
    lowered = [
        LANGUAGE.lower("a.php", code[:cut] + code[cut + gap :])
        for cut in range(len(code))
        for gap in (3, 999)
    ]
    assert {module.namespace for module in lowered} == {"%php"}


def test_every_page_is_followed_through_a_shared_layout(write_tree):
    padding = "".join(f"$part{number} = 'text';\n" for number in range(60))
    files = {"layout.php": f"<?php\nfunction show($page) {{\n{padding}echo '<p>' . $page['body'];\n}}"}
    for number in range(14):
        files[f"page{number}.php"] = f"""<?php
            require 'layout.php';
            $page = ['body' => '', 'from{number}' => $_GET['from']];
            $page['body'] .= '<b>' . $_GET['name'];  // !xss
            show($page);
        """
    check_marks(write_tree(files), ["xss"])
