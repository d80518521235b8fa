"""The zip containers in which docx and EPUB keep their parts."""

import io
import zipfile

from lxml import etree

from wordprint.errors import DataError
from wordprint.io.documents import limits
from wordprint.io.documents.formats.xml import parse
from wordprint.io.documents.listing import read_member


class Package:
    def __init__(self, data: bytes, name: str, kind: str) -> None:
        self._name, self._kind = name, kind
        self._packed, self._unpacked = len(data), 0
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(data))
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            raise self.fault() from None
        self._parts = set(self._archive.namelist())

    def fault(self) -> DataError:
        return DataError(f"{self._name}: damaged, protected by a password, or not {self._kind}.")

    def has(self, part: str) -> bool:
        return part in self._parts

    def read(self, part: str) -> bytes:
        if not self.has(part):
            raise self.fault()
        member = self._archive.getinfo(part)
        self._unpacked += member.file_size
        limits.check_size(self._name, self._unpacked)
        if self._unpacked > limits.allowance(self._packed):
            raise DataError(f"{self._name}: unpacks to over {limits.EXPANSION} times its size, which is the limit.")
        try:
            return read_member(self._archive, member)
        except DataError:
            raise self.fault() from None

    def xml(self, part: str) -> etree._Element:
        return parse(self.read(part), f"{self._name}, {part}")
