"""Named tuples that kernels pass around by address.

numba would take a named tuple apart at every call, and pass each of its arrays as seven numbers.
A scorer has dozens of arrays, so most of the code to compile would only move those about.
"""

import hashlib
import math
from typing import Any, TypeVar

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

Class = TypeVar("Class", bound=type)


def bundle(named_tuple: Class) -> Class:
    """Kernels may read such a tuple's fields by name. They cannot unpack it, or return it."""

    @typeof_impl.register(named_tuple)
    def type_of(value: Any, context: Any) -> "BundleType | None":
        members = tuple(typeof_impl(member, context) for member in value)
        return None if None in members else BundleType(named_tuple, members)

    return named_tuple


class BundleType(types.Type):
    def __init__(self, instance_class: Any, members: tuple[Any, ...]) -> None:
        self.instance_class, self.members = instance_class, members
        # The name goes into that of every compiled function, so it is kept short.
        digest = hashlib.sha256(repr((instance_class, members)).encode()).hexdigest()
        super().__init__(f"{instance_class.__name__}_{digest[:12]}")

    def place_of(self, field: str) -> int:
        return self.instance_class._fields.index(field)


@register_model(BundleType)
class _Address(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: BundleType) -> None:
        super().__init__(manager, kind, cgutils.voidptr_t)


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = BundleType

    def generic_resolve(self, kind: BundleType, field: str) -> Any:
        has_it = field in kind.instance_class._fields
        return kind.members[kind.place_of(field)] if has_it else None


@lower_getattr_generic(BundleType)
def _read_field(context: Any, build: Any, kind: BundleType, address: Any, field: str) -> Any:
    value = build.load(_pointer(context, build, kind, address, kind.place_of(field)))
    value.set_metadata("invariant.load", build.module.add_metadata([]))
    return value


def _pointer(context: Any, build: Any, kind: BundleType, address: Any, place: int) -> Any:
    offset = cgutils.intp_t(8 * _words_before(context, kind, place))
    start = build.gep(address, [offset], inbounds=True)
    return build.bitcast(start, context.get_value_type(kind.members[place]).as_pointer())


def _words_before(context: Any, kind: BundleType, place: int) -> int:
    fields = map(context.get_value_type, kind.members[:place])
    return sum(math.ceil(context.get_abi_sizeof(field) / 8) for field in fields)


@unbox(BundleType)
def _lay_out(kind: BundleType, source: Any, python: Any) -> NativeValue:
    """On the stack of the call from Python, which outlasts the kernel."""
    context, build = python.context, python.builder
    words = _words_before(context, kind, len(kind.members))
    address = build.bitcast(cgutils.alloca_once(build, cgutils.intp_t, words), cgutils.voidptr_t)
    failed, cleanups = cgutils.false_bit, []
    for place, member in enumerate(kind.members):
        item = python.pyapi.tuple_getitem(source, place)
        field = _pointer(context, build, kind, address, place)
        if isinstance(member, types.Array):  # its type was checked as the kernel was chosen
            python.pyapi.numba_array_adaptor(item, build.bitcast(field, cgutils.voidptr_t))
            continue
        native = python.unbox(member, item)
        build.store(native.value, field)
        failed = build.or_(failed, native.is_error)
        cleanups += [native.cleanup] if native.cleanup else []

    def clean_up() -> None:
        for cleanup in cleanups:
            cleanup()

    return NativeValue(address, failed, clean_up)
