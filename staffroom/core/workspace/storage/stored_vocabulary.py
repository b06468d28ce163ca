"""Reading and writing a workspace's vocabulary, in the same transaction as the labels that depend on it."""

import json
from functools import lru_cache

from pydantic import TypeAdapter
from sqlalchemy import Connection, delete, insert, select

from staffroom.core.music.vocabulary import STANDARD, SignClass, Vocabulary
from staffroom.core.workspace.storage.schema import vocabulary as stored

_CLASSES = TypeAdapter(tuple[SignClass, ...])


def read_vocabulary(connection: Connection) -> Vocabulary:
    """The workspace's classes, retired ones included."""
    text = connection.execute(select(stored.c.classes)).scalar()
    return STANDARD if text is None else _parsed(text)


def vocabulary_revision(connection: Connection) -> int:
    """A number that grows with each change of the classes."""
    return connection.execute(select(stored.c.revision)).scalar() or 0


def write_vocabulary(connection: Connection, vocabulary: Vocabulary) -> None:
    """Make these the workspace's classes."""
    revision = vocabulary_revision(connection) + 1
    connection.execute(delete(stored))
    connection.execute(insert(stored).values(revision=revision, classes=json.dumps(vocabulary.to_json())))


@lru_cache(maxsize=8)
def _parsed(text: str) -> Vocabulary:
    return Vocabulary(_CLASSES.validate_json(text))
