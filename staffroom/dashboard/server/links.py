"""The two secret links of a shared dashboard: the team's, and the students'."""

import hashlib
import json
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from pydantic import BaseModel, ValidationError

from staffroom.core.errors import UnusableFileError
from staffroom.core.files import write_atomically
from staffroom.core.workspace.location import LINKS_FILE

TEAM, STUDENT = "team", "student"


class _StoredLinks(BaseModel):
    team: str
    student: str
    cookie: str
    replaced: list[str] | None = None


@dataclass(frozen=True)
class Links:
    """The secret tokens in the team's link and the students'. A browser that opens one keeps it as a cookie."""

    team: str
    student: str
    cookie: str
    """The cookie's name. Browsers share cookies between ports, so each workspace has its own."""
    replaced: list[str]
    """The hashes of earlier tokens, so that their holders can be told what happened."""

    @classmethod
    def of_workspace(cls, folder: Path, *, renew: bool = False) -> Links:
        """The workspace's links, made anew if it has none or with `renew`.

        They are stored, so that a restart does not lock out edits that still wait in someone's browser.
        """
        file = folder / LINKS_FILE
        if file.exists() and not renew:
            return cls._load(file)
        links = cls(secrets.token_urlsafe(24), secrets.token_urlsafe(12), _new_cookie_name(), [])
        with suppress(FileNotFoundError, UnusableFileError):
            old = cls._load(file)
            links = replace(links, cookie=old.cookie, replaced=[*old.replaced, _hash(old.team), _hash(old.student)])
        return links._save(file)

    def role_of(self, token: str) -> str | None:
        """TEAM or STUDENT, or None if the token is neither's."""
        given = token.encode(errors="replace")
        roles = {TEAM: self.team, STUDENT: self.student}
        return next(
            (role for role, own in roles.items() if given and secrets.compare_digest(given, own.encode())), None
        )

    def role(self, cookies: Mapping[str, str]) -> str | None:
        """The role of the browser that sent these cookies, or None if it is not signed in."""
        return self.role_of(cookies.get(self.cookie, ""))

    def was_replaced(self, token: str) -> bool:
        """Whether the token belonged to a link that --new-links has since locked out."""
        return _hash(token) in self.replaced

    @classmethod
    def _load(cls, file: Path) -> Links:
        try:
            stored = _StoredLinks.model_validate_json(file.read_bytes())
        except ValidationError as error:
            raise UnusableFileError(file, "damaged; start with --new-links") from error
        if stored.replaced is None:
            # The release that wrote this file gave out the team's cookie for 400 days. A new name ends those.
            return cls(stored.team, stored.student, _new_cookie_name(), [])._save(file)
        return cls(stored.team, stored.student, stored.cookie, stored.replaced)

    def _save(self, file: Path) -> Links:
        write_atomically(file, json.dumps(asdict(self)).encode(), private=True)
        return self


def _new_cookie_name() -> str:
    return f"staffroom_{secrets.token_hex(4)}"


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
