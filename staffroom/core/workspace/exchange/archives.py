"""Unpacking a zip of labels and images."""

import lzma
import zipfile
import zlib
from pathlib import Path

from staffroom.core.errors import UnusableFileError

MAX_ARCHIVE_BYTES = 50_000_000_000
MAX_ARCHIVE_FILES = 200_000
CODE_PAGE = "cp850"
"""Windows writes names in the code page of its language, without saying which. This is Western Europe's."""
OTHER_CODE_PAGES = tuple(f"cp{number}" for number in (437, 737, 775, 852, 857, 862, 866, 874, 932, 936, 949, 950, 1252))

_MOST_EXPANSION = 1000
"""How many times its own size an archive may unpack to, beyond the first 100 MB. A judgement."""
_UTF8_FLAG = 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError, EOFError, ValueError)


def unpack(archive: Path, folder: Path) -> None:
    """Unpack a zip into a folder, unless it is too large.

    Nothing is written outside the folder, and no link is made.
    """
    try:
        with zipfile.ZipFile(archive) as file:
            members = file.infolist()
            size = sum(member.file_size for member in members)
            most = min(MAX_ARCHIVE_BYTES, 10**8 + _MOST_EXPANSION * archive.stat().st_size)
            if len(members) > MAX_ARCHIVE_FILES or size > most:
                amount = f"{size // 10**6:,} MB in {len(members):,} files"
                raise UnusableFileError(archive, f"it would unpack to {amount}, which is over the limit")
            for member in members:
                member.filename = name = _name(member).replace("\\", "/")
                if name.startswith("/") or ".." in name.split("/"):
                    raise UnusableFileError(archive, f"'{name}' would be written outside the archive's folder")
            file.extractall(folder, members)
    except _DAMAGE as error:
        raise UnusableFileError(archive, "not a zip archive that can be read: it is damaged or encrypted") from error
    except OSError as error:
        raise UnusableFileError(
            archive, f"cannot be unpacked: {(error.strerror or 'it is damaged').lower()}"
        ) from error


def _name(member: zipfile.ZipInfo) -> str:
    """A member's name as it was meant. macOS and Linux write UTF-8 without saying so, and Windows a code page."""
    is_unicode = member.flag_bits & _UTF8_FLAG or member.filename != member.orig_filename
    if is_unicode:
        return member.filename
    content = member.filename.encode("cp437")
    try:
        return content.decode()
    except UnicodeDecodeError:
        return content.decode(CODE_PAGE)
