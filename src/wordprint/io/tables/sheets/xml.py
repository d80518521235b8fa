"""What the workbook library does not tell, read from the file's own XML: formulas with no value, and merged cells."""

import html
import io
import posixpath
import re
import zipfile

from wordprint.io.tables.sheets.size import ODS_REPEATS, ODS_TAG, column_number

Range = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last cell, each as a row and a column from 0."""

# A formula whose result is empty text has t="str".
_NO_VALUE = re.compile(
    rb'<c r="([A-Z]{1,3})(\d{1,7})"(?![^<>]*\bt="str")[^<>]*+><f\b[^<>]*+>(?:[^<>]*+</f>)?(?:<v ?/>|<v></v>)?</c>'
)
_ODS_NAME = re.compile(rb'table:name="([^"]*)"')
_ODS_SPAN = re.compile(rb'number-rows-spanned="(\d{1,7})"')


def formulas_without_value(data: bytes, title: str) -> list[tuple[int, int]]:
    """The row and column, from 0, of each formula on this xlsx sheet that no spreadsheet program has computed."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        sheets = [part for part in archive.namelist() if "worksheets/" in part and part.endswith(".xml")]
        found = {part: _NO_VALUE.findall(xml) for part in sheets if b"<f" in (xml := archive.read(part))}
        cells = found.get(_part_of(archive, title), []) if any(found.values()) else []
    return [(int(row) - 1, column_number(letters) - 1) for letters, row in cells]


def _part_of(archive: zipfile.ZipFile, title: str) -> str:
    from wordprint.io.documents.formats.xml import parse

    book, links = (parse(archive.read(part), part) for part in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels"))
    sheet = next(sheet for sheet in book.iter("{*}sheet") if sheet.get("name") == title)
    link = next(value for name, value in sheet.items() if name.endswith("}id"))
    return posixpath.join("xl", next(each.get("Target") for each in links if each.get("Id") == link)).lstrip("/")


def ods_merges(data: bytes) -> dict[str, list[Range]]:
    """For each sheet of an OpenDocument file, the cells that are merged down over several rows."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        xml = archive.read("content.xml")
    merges: dict[str, list[Range]] = {}
    ranges: list[Range] = []
    row = next_row = column = 0
    for found in ODS_TAG.finditer(xml if b"number-rows-spanned" in xml else b""):
        tag, attributes = found.groups()
        repeats = int(count[1]) if (count := ODS_REPEATS.search(attributes)) else 1
        if tag == b"table":
            title = html.unescape(name[1].decode()) if (name := _ODS_NAME.search(attributes)) else ""
            ranges, next_row = merges.setdefault(title, []), 0
        elif tag == b"table-row":
            row, next_row, column = next_row, next_row + repeats, 0
        else:
            if span := _ODS_SPAN.search(attributes):
                ranges.append(((row, column), (row + int(span[1]) - 1, column)))
            column += repeats
    return merges
