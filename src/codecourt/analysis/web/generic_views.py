"""Django's and REST framework's generic views, which declare a model and inherit their handlers."""

from __future__ import annotations

from codecourt.analysis import ir
from codecourt.analysis.flow.classes import class_member, lineage_of
from codecourt.analysis.flow.objects import Func, Klass, Lib
from codecourt.analysis.flow.taint import Site

_PACKAGES = ("rest_framework.", "django.views.generic.")
# A base -> the handlers that it brings.
_WHOLE = {
    "ReadOnlyModelViewSet": ("list", "retrieve"),
    "ModelViewSet": ("list", "retrieve", "create", "update", "destroy"),
    "DetailView": ("get",),
    "UpdateView": ("post",),
    "DeleteView": ("post",),
}
_ACTIONS = ("List", "Retrieve", "Create", "Update", "Destroy")  # as in `RetrieveUpdateAPIView`


def inherited_handlers(klass: Klass) -> list[str]:
    lineage_of(klass)  # finds the foreign bases
    bases = [lib.symbol.name for lib in klass.foreign if lib.symbol.name.startswith(_PACKAGES)]
    return [name for base in bases for name in _handlers_of(base.rpartition(".")[2])]


def served_model(view: Klass | None, handler: Func) -> Klass | None:
    """The model that the handler works on, if it is an inherited one."""
    return declared_model(view) if view and handler.site == view.site else None


def declared_model(klass: Klass) -> Klass | None:
    """The model that a view, or a serialiser's `Meta`, is about."""
    for value in filter(None, (class_member(klass, name) for name in ("model", "queryset"))):
        for ref in value.refs:
            if type(ref) is Klass:
                return ref
            if type(ref) is Lib and ref.subject and ref.subject.klass:
                return ref.subject.klass
    return None


def declared_class(klass: Klass, name: str) -> Klass | None:
    value = class_member(klass, name)
    return next((ref for ref in value.refs if type(ref) is Klass), None) if value else None


def declaration(klass: Klass, *names: str) -> Site | None:
    """Where the class's own body assigns one of these."""
    for node in klass.node.body:
        if type(node) is ir.Assign and type(node.target) is ir.Name and node.target.id in names:
            return Site(klass.scope.path, node.start, node.end)
    return None


def _handlers_of(base: str) -> tuple[str, ...]:
    if base.endswith(("APIView", "ModelMixin")):
        return tuple(action.lower() for action in _ACTIONS if action in base)
    return _WHOLE.get(base, ())
