"""Servlets, Spring and JAX-RS find handlers by annotation. Here that becomes calls, which rows describe."""

import re

from tree_sitter import Language as Grammar
from tree_sitter import Node as Syntax

from codecourt.analysis import ir
from codecourt.analysis.languages.base import NOTHING, children, joined, last_name, string_of
from codecourt.analysis.languages.java import mappers
from codecourt.analysis.languages.java.definitions import Annotations, Definitions, alias_of, argument, items
from codecourt.analysis.languages.java.names import Owner
from codecourt.analysis.languages.java.settings import servlet_key

_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_MAPPINGS = {f"{verb.title()}Mapping": verb for verb in _VERBS} | {"RequestMapping": "ANY"}
_CLIENTS = ("FeignClient", "RegisterRestClient")  # their mappings describe someone else's server
_SERVLET_METHODS = {"service", *(f"do{verb.title()}" for verb in _VERBS)}
_TEXT = re.compile(r"String|\w*Entity<String>")
_MODEL = re.compile(r"(\w+\.)*(Model|ModelMap|Map<String,Object>)")
_BINDINGS = {
    "RequestParam", "PathVariable", "RequestBody", "RequestHeader", "CookieValue", "RequestPart",
    "ModelAttribute", "QueryParam", "PathParam", "FormParam", "HeaderParam", "CookieParam", "BeanParam",
}  # fmt: skip
# Nothing that a request has to pass, so they would only clutter a route's list of middleware.
_INERT = {
    "Controller", "RestController", "RequestMapping", "ResponseBody", "ResponseStatus", "Transactional",
    "Validated", "Path", "Produces", "Consumes", "Component", "Slf4j", "RequiredArgsConstructor",
    "AllArgsConstructor", "Api", "ApiOperation", "Operation", "Tag", "ApiResponse", "ApiResponses",
}  # fmt: skip
_REDIRECT = "redirect:"


class Web(Definitions):
    def __init__(self, source: bytes, grammar: Grammar) -> None:
        super().__init__(source, grammar)
        self._returns: list[ir.Return] = []  # of the function being lowered

    def finish_class(self, klass: ir.Class, owner: Owner, node: Syntax) -> None:
        _name_access_rule(owner.annotations)
        _drop_inert(owner.annotations)
        mapping = owner.annotations.pop("WebServlet", None)
        is_servlet = any(last_name(base).endswith("Servlet") for base in klass.bases)
        if mapping is None and not (is_servlet and _SERVLET_METHODS & owner.methods.keys()):
            return
        header = node.child_by_field_name("name") or node
        key = ir.Const(servlet_key(self._qualified(owner)))
        for url in _urls(mapping) if mapping else [self.builtin("%setting", [key], header)]:
            owner.registrations.append(self.builtin("%servlet", [url, ir.Name(owner.name)], header))

    def method(self, node: Syntax) -> ir.Function:
        outer, self._returns = self._returns, []
        function = super().method(node)
        self._returns = outer
        return function

    def on_lambda_expression(self, node: Syntax) -> ir.Node:
        outer, self._returns = self._returns, []
        function = super().on_lambda_expression(node)
        self._returns = outer
        return function

    def on_return_statement(self, node: Syntax) -> ir.Node:
        statement = super().on_return_statement(node)
        if type(statement) is ir.Return:
            self._returns.append(statement)
        return statement

    def addition(self, node: Syntax) -> ir.Node:
        """A view name that starts with `redirect:` is an address."""
        total = super().addition(node)
        if type(total) is not ir.Text or not (head := string_of(total.parts[0])).startswith(_REDIRECT):
            return total
        address = joined([ir.Const(head.removeprefix(_REDIRECT)), *total.parts[1:]], total.start, total.end)
        return self.builtin("%redirect", [address], node)

    def finish_method(self, function: ir.Function, annotations: Annotations, node: Syntax) -> None:
        _note_blind_trust(function)
        if function.stop == function.end:
            mappers.implement(function, annotations, self._qualified(self.owners[-1]))
        if not annotations or any(client in self.owners[-1].annotations for client in _CLIENTS):
            return
        _name_access_rule(annotations)
        if name := next((name for name in annotations if name in _MAPPINGS), None):
            self._spring(function, annotations.pop(name), _MAPPINGS[name], annotations, node)
        elif verb := next((name for name in annotations if name in _VERBS), None):
            self._jax_rs(function, annotations.pop(verb), verb, annotations)
        elif endpoint := "OnMessage" in annotations and self.owners[-1].annotations.get("ServerEndpoint"):
            self._register(
                function, annotations.pop("OnMessage"), _urls(None), _urls(endpoint), ["WEBSOCKET"], False
            )
        _drop_inert(annotations)

    def _qualified(self, owner: Owner) -> str:
        return f"{self.package}.{owner.name}".lstrip(".")

    def _spring(
        self, function: ir.Function, mapping: ir.Call, verb: str, annotations: Annotations, node: Syntax
    ) -> None:
        around = self.owners[-1].annotations
        shared = around.get("RequestMapping")
        returns = self.dotted(node.child_by_field_name("type"))
        is_body = "Controller" not in around or "ResponseBody" in around or "ResponseBody" in annotations
        if returns == "ModelAndView" or (returns == "String" and not is_body):
            self._render(function, node)
            is_html = False
        else:
            # With nothing else asked for, a string is served as whatever the browser prefers.
            produces = argument(mapping, "produces") or (shared and argument(shared, "produces"))
            is_html = bool(_TEXT.fullmatch(returns)) and (produces is None or _names_html(produces))
        verbs = [last_name(each) for each in items(argument(mapping, "method"))] or [verb]
        self._register(function, mapping, _urls(shared), _urls(mapping), verbs, is_html)

    def _jax_rs(self, function: ir.Function, mapping: ir.Call, verb: str, annotations: Annotations) -> None:
        around = self.owners[-1].annotations
        if "Path" not in around and function.stop == function.end:  # a client's interface
            return
        produces = annotations.get("Produces") or around.get("Produces")
        is_html = produces is not None and _names_html(argument(produces, "value"))
        urls = _urls(annotations.pop("Path", None))
        self._register(function, mapping, _urls(around.get("Path")), urls, [verb], is_html)

    def _register(
        self,
        function: ir.Function,
        mapping: ir.Call,
        prefixes: list[ir.Node],
        urls: list[ir.Node],
        verbs: list[str],
        is_html: bool,
    ) -> None:
        owner, span = self.owners[-1], (mapping.start, mapping.end)
        handler = ir.Attr(ir.Typed(NOTHING, ir.Name(owner.name, *span)), alias_of(function), *span)
        methods = ir.Seq([ir.Const(verb.rpartition(".")[2]) for verb in verbs])
        for param in function.params:
            # The project's own annotations may supply an argument, but beside these they only validate it.
            param.decorators = [each for each in param.decorators if _is_binding(each)] or param.decorators
        for url in urls:
            args = [_below(prefixes[0], url, span), handler, methods]
            owner.registrations.append(ir.Call(ir.Name("%page" if is_html else "%route"), args, [], *span))

    def _render(self, function: ir.Function, node: Syntax) -> None:
        """What the handler returns names a template, which is given the model."""
        models: list[ir.Node] = []
        for param, written in zip(
            function.params, children(node.child_by_field_name("parameters")), strict=False
        ):
            if not param.decorators and _MODEL.fullmatch(self.dotted(written.child_by_field_name("type"))):
                param.type = ir.Name("%Model", param.start, param.end)
                models.append(ir.Name(param.name))
        for each in self._returns:
            if each.value is not None:
                each.value = ir.Call(ir.Name("%view"), [each.value, *models], [], each.start, each.end)


def _drop_inert(annotations: Annotations) -> None:
    for name in _INERT & annotations.keys():
        del annotations[name]


def _is_binding(annotation: ir.Node) -> bool:
    return type(annotation) is ir.Call and last_name(annotation.func).rpartition(".")[2] in _BINDINGS


def _name_access_rule(annotations: Annotations) -> None:
    """What `@PreAuthorize` demands is in its expression, which rows cannot read from a decorator."""
    rule = annotations.get("PreAuthorize")
    expression = string_of(argument(rule, "value")) if rule else ""
    if re.fullmatch(r"(permitAll|isAnonymous)(\(\))?", expression):
        del annotations["PreAuthorize"]
    elif rule and re.fullmatch(r"is(Fully)?Authenticated\(\)", expression):
        rule.func = ir.Name("%authenticated", rule.start, rule.end)


def _note_blind_trust(function: ir.Function) -> None:
    """A trust manager objects by throwing, so one with an empty body accepts any certificate."""
    if function.name == "checkServerTrusted" and not function.body:
        span = function.start, function.end
        function.body = [ir.Call(ir.Attr(ir.Name("%empty"), function.name, *span), [], [], *span)]


def _urls(mapping: ir.Call | None) -> list[ir.Node]:
    return items(mapping and argument(mapping, "value", "path", "urlPatterns")) or [ir.Const("")]


def _below(prefix: ir.Node, url: ir.Node, span: tuple[int, int]) -> ir.Node:
    if type(prefix) is ir.Const:
        prefix = ir.Const(string_of(prefix).rstrip("/"))
    if type(url) is ir.Const and string_of(url)[:1] not in ("", "/"):
        url = ir.Const(f"/{url.value}")
    return joined([prefix, url], *span)


def _names_html(media_types: ir.Node | None) -> bool:
    return any("html" in (string_of(each) or last_name(each)).lower() for each in items(media_types))
