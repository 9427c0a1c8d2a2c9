"""ARFF's dates mean what Java's SimpleDateFormat takes them to mean."""

from pathlib import Path

import pytest

import islands
from islands.settings.tables import FileSettings
from islands.tables.cells.sheet import EVERY_COLUMN
from islands.tables.read.sources import read_sheet
from tests.support import INPUTS


def first_cell(path):
    return read_sheet(path, FileSettings(), EVERY_COLUMN).columns[0].cells()[0]


def date_in(pattern, text):
    Path("t.arff").write_text(f'@relation r\n@attribute d date "{pattern}"\n@data\n"{text}"\n')
    return first_cell("t.arff")


def test_iso_dates_with_an_offset():
    assert first_cell(INPUTS / "iso-x.arff") == "2020-01-01 09:00:00"


@pytest.mark.parametrize(
    ("pattern", "text", "moment"),
    [
        ("yyyy-MM-dd'T'HH:mmX", "2020-01-01T10:00Z", "2020-01-01 10:00:00"),
        ("yyyyMMddHHmmXX", "202001010100+0530", "2019-12-31 19:30:00"),
        ("EEE MMM dd HH:mm:ss zzz yyyy", "Wed Jul 04 12:08:56 PDT 2001", "2001-07-04 19:08:56"),
        ("y-M-d H:m:s.S", "2020-1-2 3:4:5.6", "2020-01-02 03:04:05.006"),
        ("yyyy-MM-dd HH:mm:ss.SSS", "2020-01-02 03:04:05.250", "2020-01-02 03:04:05.250"),
        ("yyyy-DDD kk", "2020-060 24", "2020-02-29 00:00:00"),
        ("K 'o''clock' a", "0 o'clock PM", "12:00:00"),
        ("MMM d, ''yy", "July 4, '55", "1955-07-04"),
        ("MM-dd", "03-01", "1970-03-01"),
        ("mm:ss", "05:30", "00:05:30"),
    ],
)
def test_javas_letters(pattern, text, moment):
    assert date_in(pattern, text) == moment


@pytest.mark.parametrize(
    ("pattern", "text", "message"),
    [
        ("YYYY-ww", "2020-05", "has the letter Y"),
        ("yyyy-MM-dd", "2021-02-29", "is no date of the form"),
        ("yyyy-MM-dd z", "2021-02-01 IST", "time zone IST"),
    ],
)
def test_what_cannot_be_read_is_named(pattern, text, message):
    with pytest.raises(islands.InputError, match=message):
        date_in(pattern, text)


def test_a_relational_attribute_is_refused_by_name():
    Path("t.arff").write_text(
        "@relation r\n@attribute bag relational\n@attribute x real\n@end bag\n@data\n'1\\n2'\n"
    )
    with pytest.raises(islands.InputError, match="'bag' is relational"):
        islands.inspect("t.arff")
