"""Code inside other files: pages' scripts, Vue and Svelte components, and notebooks."""

import json

import pytest

import codecourt
from tests.marked import check_marks


def test_inline_scripts(write_tree):
    page = """
        <p>é</p><!-- <script>document.write(location.hash)</script> -->
        <script>const wanted = location.hash; const n = {{ count }};</script>
        <script type="text/template">document.write(location.hash)</script>
        <SCRIPT type="module">
          {% if debug %}box.textContent = wanted;{% endif %}
          box.innerHTML = wanted; // !xss
        </SCRIPT>
    """
    check_marks(write_tree({"index.html": page}))


def test_vue(write_tree):
    files = {
        "Setup.vue": """
            <template>
              <p v-html="words"></p> <!-- !xss -->
              <p v-html="clean"></p> <!-- ~xss -->
              <p v-for="(part, n) in parts" v-html="part"></p> <!-- !xss -->
              <p v-html="given.text"></p> <!-- ?xss -->
              <p>{{ words }}</p>
            </template>
            <script setup lang="ts">
            import DOMPurify from "dompurify";
            import { computed } from "vue";
            import { useRoute } from "vue-router";
            const route = useRoute();
            const words = computed((): string => route.query.q);
            const clean = DOMPurify.sanitize(route.query.q);
            const parts = location.hash.split(",");
            </script>
        """,
        "Options.vue": """
            <template><p v-html="words"></p></template> <!-- !xss -->
            <script>
            export default { computed: { words() { return this.$route.query.q; } } };
            </script>
        """,
    }
    check_marks(write_tree(files))


def test_svelte(write_tree):
    component = """
        <script>
          const words = location.hash;
          const fixed = "<b>hi</b>";
        </script>
        <p>{words}</p>
        {@html words} <!-- !xss -->
        {@html fixed}
        {#each words.split(",") as word}{@html word}{/each} <!-- !xss -->
    """
    check_marks(write_tree({"Page.svelte": component}))


@pytest.mark.parametrize("ascii_only", [True, False])
def test_a_notebook_finding_is_at_its_line_of_the_file(write_tree, ascii_only):
    cells = [
        ("markdown", "os.system(request.args['a'])"),
        ("code", '%pip install flask\n!echo "é😀" \\\n  more\nfiles = !ls\nimport os\nos.system?\n'),
        ("code", "%%bash\nos.system(request.args['b'])"),
        ("code", '%%time\nfrom flask import request\nwho = request.args["é😀"]'),
        ("code", 'if who:\n    %cd /\n    os.system("ls " + who)\n'),
    ]
    notebook = {
        "cells": [{"cell_type": kind, "source": code.splitlines(keepends=True)} for kind, code in cells]
    }
    text = json.dumps(notebook, indent=1, ensure_ascii=ascii_only)
    case = codecourt.audit(write_tree({"study.ipynb": text}), only=["code"])
    line = next(number for number, each in enumerate(text.split("\n"), 1) if "+ who" in each)
    assert [(each.rule, each.line, each.outcome.value) for each in case.findings] == [
        ("command-injection", line, "convicted")
    ]
    assert not case.coverage.skipped


def test_a_notebook_that_is_not_json_is_listed(write_tree):
    case = codecourt.audit(write_tree({"study.ipynb": '{"cells": ['}), only=["code"])
    assert [skip.path for skip in case.coverage.skipped] == ["study.ipynb"]
