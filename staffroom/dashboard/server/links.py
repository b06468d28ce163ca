"""The two secret links of a shared dashboard: the team's, and the students'."""

import hashlib
import json
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from staffroom.core.errors import UnusableFileError
from staffroom.core.files import write_atomically
from staffroom.core.workspace.location import LINKS_FILE

TEAM, STUDENT = "team", "student"


@dataclass(frozen=True)
class Links:
    """Each link carries a token, which the browser then keeps as a cookie."""

    team: str
    student: str
    cookie: str
    """Its name. Browsers share cookies between ports, so each workspace has its own."""
    replaced: list[str]
    """The hashes of earlier tokens, so that their holders can be told what happened."""

    @classmethod
    def of_workspace(cls, folder: Path, *, renew: bool = False) -> Links:
        """They outlast a restart, so that nobody's waiting edits are locked out."""
        file = folder / LINKS_FILE
        if file.exists() and not renew:
            return cls._load(file)
        links = cls(secrets.token_urlsafe(24), secrets.token_urlsafe(12), _new_cookie_name(), [])
        with suppress(FileNotFoundError, UnusableFileError):
            old = cls._load(file)
            links = replace(links, cookie=old.cookie, replaced=[*old.replaced, _hash(old.team), _hash(old.student)])
        return links._save(file)

    def role_of(self, token: str) -> str | None:
        given = token.encode(errors="replace")
        roles = {TEAM: self.team, STUDENT: self.student}
        return next(
            (role for role, own in roles.items() if given and secrets.compare_digest(given, own.encode())), None
        )

    def role(self, cookies: Mapping[str, str]) -> str | None:
        return self.role_of(cookies.get(self.cookie, ""))

    def was_replaced(self, token: str) -> bool:
        return _hash(token) in self.replaced

    @classmethod
    def _load(cls, file: Path) -> Links:
        try:
            stored = json.loads(file.read_bytes())
            if "replaced" in stored:
                return cls(**stored)
            # The release that wrote this file gave out the team's cookie for 400 days. A new name ends those.
            return cls(stored["team"], stored["student"], _new_cookie_name(), [])._save(file)
        except (ValueError, TypeError, KeyError) as error:
            raise UnusableFileError(file, "damaged; start with --new-links") from error

    def _save(self, file: Path) -> Links:
        write_atomically(file, json.dumps(asdict(self)).encode(), private=True)
        return self


def _new_cookie_name() -> str:
    return f"staffroom_{secrets.token_hex(4)}"


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
