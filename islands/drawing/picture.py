"""What `plot` returns."""

import os
import re
from pathlib import Path

from islands.errors import InputError
from islands.storage.folder import split_file
from islands.storage.outputs import Kind, write_output
from islands.storage.safe_xml import parse_xml

_PNG_SCALE, _MOST_PIXELS = 3, 50_000_000  # 3 is 288 dots an inch
_MARKS = {".svg": rb"(?s).*<svg\b", ".pdf": rb"%PDF", ".png": rb"\x89PNG"}


class Picture(str):
    """The text of an SVG file: a string that also draws itself in Jupyter, and can be saved."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture to a file, replacing any earlier one in the same format.

        Parameters
        ----------
        path : path or URI
            The file, whose name ends in `.svg`, `.pdf` or `.png`. The last two need the extra
            `figures`. A PNG has 288 dots an inch, or fewer if that makes over 50 million.

        Raises
        ------
        InputError
            If the extension is another, the extra is not installed, or the file exists and holds
            something else.
        SaveError
            If the file cannot be written.
        """
        if (suffix := Path(split_file(path)[1]).suffix.lower()) not in _MARKS:
            raise InputError(f"The name of a picture ends in .svg, .pdf or .png; got {path}.")
        content = self.encode() if suffix == ".svg" else self._converted(suffix)
        write_output(path, content, Kind("such a picture", re.compile(_MARKS[suffix]).match))

    def _converted(self, suffix: str) -> bytes:
        try:
            import vl_convert
        except ImportError:
            raise InputError(
                f'{suffix} files need the extra figures: pip install "bn-islands[figures]".'
            ) from None
        if suffix == ".pdf":
            return vl_convert.svg_to_pdf(str(self))
        size = parse_xml(self).attrib
        most = (_MOST_PIXELS / (float(size["width"]) * float(size["height"]))) ** 0.5
        return vl_convert.svg_to_png(str(self), scale=min(_PNG_SCALE, most))

    def _repr_svg_(self) -> str:
        return str(self)
