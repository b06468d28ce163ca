"""The two secret links of a shared dashboard: the team's, and the students'."""

import json
import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from staffroom.core.errors import UnusableFileError
from staffroom.core.files import write_atomically
from staffroom.core.workspace.location import LINKS_FILE

TEAM, STUDENT = "team", "student"


@dataclass(frozen=True)
class Links:
    team: str
    student: str
    cookie: str
    """Its name. Browsers share cookies between ports, so each workspace has its own."""

    @classmethod
    def of_workspace(cls, folder: Path, *, renew: bool = False) -> Links:
        """They outlast a restart, so that nobody's waiting edits are locked out."""
        file = folder / LINKS_FILE
        if renew or not file.exists():
            links = cls(secrets.token_urlsafe(24), secrets.token_urlsafe(12), f"staffroom_{secrets.token_hex(4)}")
            write_atomically(file, json.dumps(asdict(links)).encode(), private=True)
        try:
            return cls(**json.loads(file.read_bytes()))
        except (ValueError, TypeError) as error:
            raise UnusableFileError(file, "damaged; start with --new-links") from error

    def role_of(self, token: str) -> str | None:
        given = token.encode(errors="replace")
        roles = {TEAM: self.team, STUDENT: self.student}
        return next(
            (role for role, own in roles.items() if given and secrets.compare_digest(given, own.encode())), None
        )

    def role(self, cookies: Mapping[str, str]) -> str | None:
        return self.role_of(cookies.get(self.cookie, ""))
