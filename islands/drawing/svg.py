"""What all pictures share."""

from xml.etree import ElementTree as ET

from islands.storage.safe_xml import add

INK, MUTED, FAINT = "#1f2933", "#52606d", "#7b8794"
GRID, BOX, PAPER = "#e4e7eb", "#f5f7fa", "#ffffff"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")


def new_picture(width: float, height: float, label: str) -> ET.Element:
    size = {"width": f"{width:.0f}", "height": f"{height:.0f}"}
    size["viewBox"] = f"0 0 {width:.0f} {height:.0f}"
    fonts = "Arial, Helvetica, 'Liberation Sans', sans-serif"
    style = {"font-family": fonts, "font-size": "12", "fill": INK}
    about = {"xmlns": "http://www.w3.org/2000/svg", "role": "img", "aria-label": label}
    picture = ET.Element("svg", about | size | style)
    add(picture, "rect", width=size["width"], height=size["height"], fill=PAPER)
    return picture


def to_svg(picture: ET.Element) -> str:
    return ET.tostring(picture, "unicode")
