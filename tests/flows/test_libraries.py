"""In a published package, input is what other programs pass in."""

from tests.marked import check_marks

PACKAGE = {"package.json": '{"name": "helpers", "version": "1.0.0"}'}


def test_an_exported_function_is_open_even_if_the_package_calls_it_safely(write_tree):
    code = """
        const { exec } = require("child_process");
        function usage(name) {
          exec("ps aux | grep " + name); // !command-injection
        }
        function uptime(flag) {
          exec("uptime " + flag); // ~command-injection
        }
        exports.usage = usage;
        exports.report = () => [usage("node"), uptime("-p")];
    """
    check_marks(write_tree(PACKAGE | {"index.js": code}))


def test_an_argument_that_is_run_must_say_so_by_its_name(write_tree):
    code = """
        def batch(items, size):
            return items[: eval(size)]  # !code-injection

        def calculate(expression):
            return eval(expression)  # ?code-injection
    """
    check_marks(write_tree({"setup.py": "setup(name='tools')", "tools.py": code}))


def test_a_merge_pollutes_prototypes_whatever_its_source_owns(write_tree):
    code = """
        var merge = module.exports = function () {
          var target = arguments[0];
          Array.prototype.slice.call(arguments, 1).forEach(function (source) {
            for (var key in source) {
              if (!source.hasOwnProperty(key)) continue;
              target[key] = merge(target[key], source[key]); // !prototype-pollution
            }
          });
          return target;
        };
    """
    check_marks(write_tree(PACKAGE | {"index.js": code}))


def test_a_script_is_known_by_its_first_line(write_tree):
    code = r"""#!/usr/bin/env node
        const fs = require("fs"), path = require("path");
        require("http").createServer((req, res) => {
          fs.createReadStream(__dirname + req.url); // !path-traversal
          fs.readFile(__dirname + path.normalize(req.url).replace(/^(\.\.\/)+/, "")); // ~path-traversal
          fs.readFile(__dirname + req.url.replace(/^(\.\.\/)+/, "")); // !path-traversal
        });
    """
    check_marks(write_tree({"bin/serve": code}))
