"""Runs templates in the interpreter: each with what is rendered into it, then those that nothing renders."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cache, partial
from importlib.resources import files
from typing import NamedTuple

import msgspec

from codecourt.analysis.flow.engine import Engine
from codecourt.analysis.flow.frames import Entrance, Frame, Hit, Run, Unit
from codecourt.analysis.flow.objects import Func, Hook, Lib
from codecourt.analysis.flow.taint import Site, Step
from codecourt.analysis.flow.values import UNKNOWN, Value, collection, join, of, read, retaint, sequence
from codecourt.analysis.languages import LANGUAGES
from codecourt.analysis.libraries.catalogue import Catalogue
from codecourt.analysis.libraries.rows import Sheet
from codecourt.analysis.sources import Sources
from codecourt.analysis.templates.files import TemplateFile, TemplateFiles
from codecourt.analysis.templates.outputs import Outputs, may_be_error
from codecourt.analysis.templates.renders import Render, Renders
from codecourt.analysis.templates.stored import FilledFields
from codecourt.analysis.templates.syntax.building import IMPORT

Variables = dict[str, Value]
Attempt = Callable[[str, Callable[[], object]], None]

_MOST_RUNS = 24  # of one template
_VARIABLE = re.compile(r"(?:\{\{|<%|\$\{|[#!]\{|!=|\{!!| in )[-={\s$]*+([A-Za-z_]\w*+)(?!\()")


class _Setting(NamedTuple):
    """What a template shares with those that it includes."""

    host: str  # the application's language
    framework: str
    escapes: bool
    is_page: bool
    shows_error: bool = False
    replaced: frozenset[str] = frozenset()  # the blocks of a layout that the page fills itself


def run_templates(engine: Engine, sources: Sources, attempt: Attempt) -> None:
    templates = TemplateFiles(sources)
    if any(templates) or engine.hits.get("render-text"):
        _Runner(engine, sources, templates).run_all(attempt)


class _Runner:
    def __init__(self, engine: Engine, sources: Sources, templates: TemplateFiles) -> None:
        self._engine = engine
        self._sources = sources
        self._templates = templates
        self._renders = Renders(engine, sources, templates)
        self._shared = _members(self._renders.shared_variables())
        self._outputs = Outputs(FilledFields(engine, sources, templates))
        self._family = cache(self._find_family)
        self._seen: defaultdict[TemplateFile, set[Hashable]] = defaultdict(set)
        self._counts: Counter[TemplateFile] = Counter()
        self._owners: dict[str, TemplateFile] = {}
        self._importing: set[TemplateFile] = set()

    def run_all(self, attempt: Attempt) -> None:
        # Those with input go first, as a template is run only so many times.
        for render in sorted(self._renders, key=lambda render: "request" not in render.context.origins()):
            attempt(render.file.path, partial(self._render, render))
        included = {other for file in self._templates for other, _ in self._templates.links(file)}
        for file in sorted(self._templates, key=included.__contains__):
            if not self._counts[file] and self._sources.units[file.path].shipped:
                framework = self._renders.framework(file.path)
                host = "javascript" if framework in ("nunjucks", "swig") else file.syntax.host
                setting = _Setting(host, framework, self._renders.escapes(framework, file.path), False)
                attempt(file.path, partial(self._enter, file, self._shared, setting, None, None))

    def _render(self, render: Render) -> None:
        context, file = render.context, render.file
        host = self._sources.units[render.site.path].language.name
        shows_error = any(may_be_error(name, value) for name, value in _members(context).items())
        setting = _Setting(host, render.framework, render.escapes, render.is_page, shows_error)
        variables = self._shared | _members(context)
        if context.taints or context.other is not None:  # a map whose keys are not known may hold any name
            variables |= {name: read(context, name) for name in _names(file.text) - variables.keys()}
        self._enter(file, variables, setting, render.run, render.site)

    def _enter(
        self,
        file: TemplateFile,
        variables: Variables,
        setting: _Setting,
        caller: Run | None,
        site: Site | None,
    ) -> None:
        family = [each for each in self._family(file) if self._matters(each, setting)]
        if not family or self._counts[file] >= _MOST_RUNS:
            return
        used = {
            name: value
            for name, value in variables.items()
            if any(name in each.text for each in self._family(file))
        }
        hidden = setting.replaced.intersection(block.name for block in file.blocks)
        news = {
            setting._replace(replaced=frozenset()),
            *(key for name, value in used.items() for key in _keys(name, value, hidden)),
        }
        if news <= self._seen[file]:
            return
        self._seen[file] |= news
        links = self._templates.links(file)
        if file not in family and not any(
            not is_layout and set(family) & self._family(other) for other, is_layout in links
        ):
            for layout in (other for other, is_layout in links if is_layout):  # nothing here needs lowering
                self._enter(layout, used, _for_layout(setting, file), caller, site)
            return

        self._counts[file] += 1
        run = Run(file.path)
        if caller is not None and site is not None:
            step = Step(site, "passed", file.path.rpartition("/")[2])
            run.entrances.append(Entrance(caller, step, []))
            used = {name: _stepped(_as_data(value), step) for name, value in used.items()}
        self._execute(file, used, setting, run)
        self._settle(setting)

    def _matters(self, file: TemplateFile, setting: _Setting) -> bool:
        return not setting.escapes or setting.shows_error or file.has_raw_output or bool(file.risks)

    def _find_family(self, file: TemplateFile) -> set[TemplateFile]:
        """It and all that it uses, however indirectly."""
        family, queue = {file}, [file]
        while queue:
            found = {other for other, _ in self._templates.links(queue.pop())} - family
            family |= found
            queue += found
        return family

    def _execute(self, file: TemplateFile, variables: Variables, setting: _Setting, run: Run) -> Frame:
        self._owners[file.path] = file
        frame = Frame(self._engine, self._unit(file, setting), run, None)
        frame.env = {name: value.loosened() for name, value in variables.items()}
        if file.syntax.host == "php":
            frame.env = {f"${name}": value for name, value in frame.env.items()}
        frame.env["locals"] = _as_map(frame.env)
        frame.env[IMPORT] = of(Hook(partial(self._macros, file, setting, run)))
        if "messages" in self._shared:
            frame.env["get_flashed_messages"] = of(Hook(self._flashed))
        self._engine.execute(file.lowered.body, frame)
        return frame

    def _unit(self, file: TemplateFile, setting: _Setting) -> Unit:
        own = self._sources.units[file.path]
        language = next((each for each in LANGUAGES if each.name == setting.host), own.language)
        catalogue = self._sources.catalogue(language)
        supplied = [
            _page().find("any"),
            _page().find(file.syntax.host),
            catalogue.find(f"%page.{setting.framework or 'other'}"),
        ]
        return replace(own, language=language, catalogue=catalogue, stars=[], foreign_stars=supplied)

    def _macros(self, user: TemplateFile, setting: _Setting, run: Run, args: list[Value]) -> Value:
        for file in self._templates.named(args[0].literal or "", user.path):
            if file not in self._importing:
                self._importing.add(file)
                self._counts[file] += 1
                defined = self._execute(file, {}, setting, run).env
                self._importing.remove(file)
                return _as_map(defined)
        return UNKNOWN

    def _flashed(self, args: list[Value]) -> Value:
        """Each item is a message, or a pair of a category and a message."""
        message = read(self._shared["messages"], None).flat
        return collection(join(message, sequence([Value(0), message])))

    def _settle(self, setting: _Setting) -> None:
        """Judges what the run wrote, then runs what it included."""
        engine = self._engine
        while engine.defined:  # a macro or callback that nothing called
            defined = engine.defined.popleft()
            if (
                type(defined) is Func
                and defined.scope.path in self._owners
                and not engine.run_counts[defined.node]
            ):
                engine.explore(defined)
        included = engine.hits.pop("template-include", [])
        for hit in engine.hits.pop("template-write", []):
            if self._is_shown(hit, setting):
                self._outputs.judge(hit, self._owners[hit.site.path], setting.escapes, setting.is_page)
        for hit in included:
            if self._is_shown(hit, setting):
                self._include(hit, setting)

    def _is_shown(self, hit: Hit, setting: _Setting) -> bool:
        blocks = self._owners[hit.site.path].blocks
        return not any(
            each.name in setting.replaced and each.start <= hit.site.start < each.end for each in blocks
        )

    def _include(self, hit: Hit, setting: _Setting) -> None:
        if hit.call is None or not hit.call.args:
            return
        name, *given = hit.call.args
        variables: Variables = {}
        scope: Frame | None = hit.call.frame
        while scope is not None:
            variables, scope = scope.env | variables, scope.parent
        variables = {
            key.lstrip("$"): value
            for key, value in sorted(variables.items(), reverse=True)
            if key.strip("$") not in ("", "locals") and key[0] != "%"
        }
        for file in self._templates.named(name.text or "", hit.site.path):
            passed = dict(variables)
            for each in given:
                passed |= (
                    {key: read(each, key) for key in _names(file.text)} if each.taints else _members(each)
                )
            user = self._owners[hit.site.path]
            is_layout = (file, True) in self._templates.links(user)
            inner = _for_layout(setting, user) if is_layout else setting._replace(replaced=frozenset())
            self._enter(file, passed, inner, hit.run, hit.site)


@cache
def _page() -> Catalogue:
    return Catalogue([msgspec.toml.decode((files(__package__) / "page.toml").read_bytes(), type=Sheet)])


def _members(context: Value) -> Variables:
    return {name: value for name, value in (context.fields or {}).items() if type(name) is str and name}


def _as_map(variables: Variables) -> Value:
    return Value(fields=dict(variables.items()))


def _names(text: str) -> set[str]:
    return set(_VARIABLE.findall(text))


def _for_layout(setting: _Setting, page: TemplateFile) -> _Setting:
    return setting._replace(
        replaced=setting.replaced | {each.name for each in page.blocks if not each.inherits}
    )


def _keys(name: str, value: Value, hidden: frozenset[str]) -> list[Hashable]:
    """What tells this value from one that the template has been run with."""
    flat = value.flat
    return [
        (name, flat.doubt),
        *((name, taint.root, taint.path, taint.marks, hidden) for taint in flat.taints),
    ]


def _as_data(value: Value) -> Value:
    """Without a record's library type, by which each read of it would count as a new start of the path."""
    if "stored" not in value.origins():
        return value
    refs = tuple(ref for ref in value.refs if type(ref) is not Lib)
    fields = value.fields and {key: _as_data(member) for key, member in value.fields.items()}
    return value.but(refs=refs, fields=fields, other=value.other and _as_data(value.other))


def _stepped(value: Value, step: Step) -> Value:
    return retaint(value, lambda taints: tuple(taint.stepped(step) for taint in taints))
