"""Shorter text for the commonest steps of a kernel, since every later stage must read all of it."""

from typing import Any

from numba import config, types
from numba.core import cgutils
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import BaseNativeLowering


class _BriefLower(Lower):
    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if not (cell := self._cell(value, index, signature)):
            return super().lower_getitem(resty, expr, value, index, signature)
        item = self.context.unpack_value(self.builder, signature.return_type, cell)
        return self.context.cast(self.builder, item, signature.return_type, resty)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        if not (cell := self._cell(target, index, signature)):
            return super().lower_setitem(target, index, value, signature)
        given, kind = signature.args[2], signature.args[0].dtype
        item = self.context.cast(self.builder, self._cast_var(value, given), given, kind)
        return self.context.pack_value(self.builder, kind, item, cell)

    def _cell(self, array: Any, index: Any, signature: Any) -> Any:
        """The address of one number in a contiguous array, or None if something else is meant."""
        kind, index_kind = signature.args[:2]
        is_tuple = isinstance(index_kind, types.BaseTuple)
        kinds = list(index_kind) if is_tuple else [index_kind]
        if config.BOUNDSCHECK or not _is_one_number(kind, kinds):
            return None
        build, model = self.builder, self.context.data_model_manager[kind]
        whole, places, offset = self._cast_var(array, kind), self._cast_var(index, index_kind), None
        for axis, each in enumerate(kinds):
            place = build.extract_value(places, axis) if is_tuple else places
            place = self.context.cast(build, place, each, types.intp)
            size = build.extract_value(whole, [model.get_field_position("shape"), axis])
            if each.signed:  # it counts from the end if it is negative
                place = build.select(
                    cgutils.is_neg_int(build, place), build.add(place, size), place
                )
            offset = build.add(build.mul(offset, size), place) if axis else place
        return build.gep(build.extract_value(whole, model.get_field_position("data")), [offset])


def _is_one_number(array: Any, indices: list[Any]) -> bool:
    return (
        isinstance(array, types.Array)
        and isinstance(array.dtype, types.Number | types.Boolean)
        and (array.layout, array.ndim, array.aligned) == ("C", len(indices), True)
        and all(isinstance(index, types.Integer) for index in indices)
    )


@register_pass(mutates_CFG=True, analysis_only=False)
class BriefLowering(BaseNativeLowering):
    _name = "brief_lowering"
    lowering_class = _BriefLower
