"""How much the document readers will take on. Each limit lies well above real use."""

from wordprint.errors import DataError

FILE_BYTES = 256 * 2**20
FILES = 5_000_000
DEPTH = 64
PAGES = 20_000
EXPANSION = 100
"""How many times its own size an archive may unpack to. Text packs to about a quarter."""
ALWAYS_UNPACKED = 64 * 2**20


def allowance(packed: int) -> int:
    return max(ALWAYS_UNPACKED, EXPANSION * packed)


def check_unpacked(name: str, packed: int, unpacked: int) -> None:
    if unpacked > allowance(packed):
        raise DataError(
            f"{name}: unpacks to over {EXPANSION} times its size, which is the limit. "
            "If you trust it, unpack it and give the folder."
        )


def check_size(name: str, size: int) -> None:
    if size > FILE_BYTES:
        raise DataError(f"{name}: larger than {FILE_BYTES // 2**20} MB, the limit for one document. Split it.")
