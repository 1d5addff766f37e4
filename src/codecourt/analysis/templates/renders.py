"""Where the application renders templates: which one, with what variables, and whether it escapes."""

from __future__ import annotations

from collections.abc import Iterator
from posixpath import dirname
from typing import NamedTuple

from codecourt.analysis import ir
from codecourt.analysis.flow.classes import class_member
from codecourt.analysis.flow.engine import Engine
from codecourt.analysis.flow.frames import Hit, Run
from codecourt.analysis.flow.objects import Lib, Subject, functions_in
from codecourt.analysis.flow.taint import Site, Step, Taint
from codecourt.analysis.flow.values import UNKNOWN, Value, collection, join, join_all, mapping, merge, write
from codecourt.analysis.languages.base import last_name, string_of
from codecourt.analysis.libraries.rows import Effect
from codecourt.analysis.sources import Sources
from codecourt.analysis.templates.files import TemplateFile, TemplateFiles
from codecourt.analysis.templates.syntax.expressions import bytewise
from codecourt.analysis.templates.syntax.jinja import JINJA

# The libraries that render Jinja's kind of template, each with the word that a file which configures it has.
_FRAMEWORKS = {
    "flask": "flask",
    "quart": "quart",
    "django": "DjangoTemplates",
    "tornado": "tornado",
    "aiohttp_jinja2": "aiohttp_jinja2",
    "fastapi": "Jinja2Templates",
    "starlette": "Jinja2Templates",
    "nunjucks": "nunjucks",
    "swig": "swig",
    "swig-templates": "swig",
}
_ESCAPED_BY_FLASK = (".html", ".htm", ".xml", ".xhtml", ".svg")


class Render(NamedTuple):
    file: TemplateFile
    context: Value
    site: Site
    run: Run
    framework: str
    escapes: bool
    is_page: bool  # else it may make an email's subject or a chat message


class Renders:
    def __init__(self, engine: Engine, sources: Sources, files: TemplateFiles) -> None:
        self._engine = engine
        self._sources = sources
        self._files = files
        self._imported = {
            path: found
            for path, unit in sources.units.items()
            if unit.shipped
            and (
                found := _FRAMEWORKS.keys() & {node.module.partition(".")[0] for node in unit.module.imports}
            )
        }
        self._frameworks: dict[str, str] = {}

    def __iter__(self) -> Iterator[Render]:
        for hit in self._hits("render"):
            # Go's templates have another syntax, and escape for each kind of place by themselves.
            if hit.call is not None and not hit.site.path.endswith(".go"):
                yield from self._named(hit.call.args[0], hit.call.args[1], hit, hit.run)
        yield from self._by_decorators()
        yield from self._by_view_classes()
        yield from self._of_text()

    def framework(self, path: str) -> str:
        """The one that this file imports, or else the one that is imported nearest to it."""
        if path not in self._frameworks:
            self._frameworks[path] = min(self._imported.get(path, ()), default="") or self._in_folder(
                dirname(path)
            )
        return self._frameworks[path]

    def escapes(self, framework: str, template: str) -> bool:
        if framework in ("flask", "quart") and not template.endswith((*_ESCAPED_BY_FLASK, ".py")):
            return any(self._configures(hit, framework, template) for hit in self._hits("autoescape-on"))
        switches = self._hits("autoescape-off") + self._hits("autoescape-none") * (framework == "tornado")
        return not any(self._configures(hit, framework, template) for hit in switches)

    def shared_variables(self) -> Value:
        """What every template sees: `res.locals`, context processors' results and flashed messages."""
        shared = mapping()
        for hit in self._hits("template-global"):
            if hit.call is not None and (name := hit.call.args[1].literal):
                shared = join(shared, write(mapping(), name, hit.call.args[0]))
        for run in self._engine.runs:
            if (
                run.func
                and run.result.fields
                and any(_has_effect(each.value, "template-globals") for each in run.func.wrappers)
            ):
                shared = merge(shared, run.result.but(doubt=0, taints=()))
        flashed = [hit.value for hit in self._hits("flashes")]
        return write(shared, "messages", collection(join_all(flashed))) if flashed else shared

    def _hits(self, tag: str) -> list[Hit]:
        return [hit for hit in self._engine.hits.get(tag, ()) if self._sources.units[hit.site.path].shipped]

    def _in_folder(self, folder: str) -> str:
        prefix = f"{folder}/" if folder else ""
        if prefix not in self._frameworks:
            inside = [min(found) for path, found in self._imported.items() if path.startswith(prefix)]
            nearest = max(sorted(set(inside)), key=inside.count, default="")
            self._frameworks[prefix] = nearest or (folder and self._in_folder(dirname(folder)))
        return self._frameworks[prefix]

    def _configures(self, hit: Hit, framework: str, template: str) -> bool:
        """A repository may hold several applications, and an application several engines."""
        path = hit.site.path
        return (
            _FRAMEWORKS.get(framework, "\0").encode() in self._sources.words(path)
            and template.startswith(dirname(dirname(path)))
            and not any(_within(hit.site, own.site) for own in self._hits("own-environment"))
        )

    def _named(self, name: Value, context: Value, hit: Hit, run: Run) -> Iterator[Render]:
        framework = self.framework(hit.site.path)
        receiver = hit.call.receiver if hit.call else None
        bare = receiver is not None and any(
            type(ref) is Lib and ref.symbol.name.startswith("jinja2.") for ref in receiver.refs
        )
        for text in (each.text for each in name.members() or [name] if each.text):
            for file in self._files.named(text, hit.site.path):
                escapes = self._environments_escape(hit) if bare else self.escapes(framework, file.path)
                yield Render(
                    file,
                    context,
                    hit.site,
                    run,
                    "" if bare else framework,
                    escapes,
                    not bare and not hit.label.endswith("string"),
                )

    def _environments_escape(self, render: Hit) -> bool:
        """A bare Jinja environment escapes only if it is told to."""
        made = self._hits("own-environment")
        made = [hit for hit in made if hit.site.path == render.site.path] or made
        told = {hit.site.path for hit in self._hits("autoescape-on")}
        return not made or any(hit.site.path in told for hit in made)

    def _by_decorators(self) -> Iterator[Render]:
        """The handler's result is the context."""
        decorators = {hit.site: hit for hit in self._hits("renders")}
        for run in list(self._engine.runs) if decorators else ():
            for wrapper in run.func.wrappers if run.func else ():
                if (hit := decorators.get(wrapper.site)) and hit.call and hit.call.args:
                    yield from self._named(hit.call.args[0], run.result, hit, run)

    def _by_view_classes(self) -> Iterator[Render]:
        """Django's generic views name a template in a member, and hand it records of their model."""
        for klass in list(self._engine.classes):
            members = {last_name(node.target): node for node in klass.node.body if type(node) is ir.Assign}
            named = members.get("template_name")
            if named is None or not klass.scope.unit.shipped:
                continue
            site, context = klass.scope.site(named), mapping()
            for file in self._files.named(string_of(named.value), site.path):
                escapes = self.escapes("django", file.path)
                if escapes and not file.has_raw_output and not file.risks:
                    continue
                if query := members.get("model") or members.get("queryset") or members.get("get_queryset"):
                    read_at = klass.scope.site(query.value if type(query.value) is ir.Function else query)
                    model = last_name(query.value).lower()
                    records = Value(
                        0, (Taint("stored", Subject(model, read_at), trail=(Step(read_at, "read"),)),)
                    )
                    own = members.get("context_object_name")
                    for name in (
                        "object",
                        "object_list",
                        "page_obj",
                        model,
                        f"{model}_list",
                        own and string_of(own.value),
                    ):
                        context = write(context, name, records) if name else context
                for func in functions_in(class_member(klass, "get_context_data") or UNKNOWN):
                    self._engine.explore(func)
                    context = merge(context, func.runs[None].result.but(taints=(), other=None))
                yield Render(file, context, site, klass.scope.run, "django", escapes, True)

    def _of_text(self) -> Iterator[Render]:
        """A template that is a literal in the code."""
        for hit in self._hits("render-text"):
            if hit.call is None or not hit.call.args or type(text := hit.call.args[0].const) is not str:
                continue
            path, source = hit.site.path, text.encode(errors="ignore")
            start = self._sources.encoded(path).find(source)
            context = mapping()
            for name, value in hit.call.keywords.items():
                context = write(context, name, value)
            if start >= 0:
                file, framework = (
                    TemplateFile(path, " " * start + bytewise(source), JINJA),
                    self.framework(path),
                )
                yield Render(file, context, hit.site, hit.run, framework, self.escapes(framework, path), True)


def _has_effect(value: Value, tag: str) -> bool:
    rows = (row for ref in value.refs if type(ref) is Lib for row in ref.symbol.rows)
    return any(type(row) is Effect and row.tag == tag for row in rows)


def _within(inner: Site, outer: Site) -> bool:
    return inner.path == outer.path and outer.start <= inner.start < outer.end
