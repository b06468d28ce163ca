"""Opening a label file, and saying in plain words what is wrong with it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from staffroom.core.errors import UnusableFileError
from staffroom.core.text import Decoded, decode

MAX_LABEL_FILE_BYTES = 1_000_000_000

_EXPECTED = {
    ("float", "finite"): "a number",
    ("int",): "a whole number",
    ("string",): "text",
    ("bool",): "true or false",
    ("list",): "a list in [ ]",
    ("dict", "model"): "an object in { }",
}
"""What a value should have been, by how the name of pydantic's error starts."""


class InvalidLabelsError(Exception):
    """What is wrong inside a label file, in words for the user. `reading` adds the file's name."""


class Record(BaseModel):
    """The base of the models that a label file's JSON is checked against. Undeclared keys are passed over."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


Id = Annotated[str, BeforeValidator(lambda id_: int(id_) if isinstance(id_, float) and id_.is_integer() else id_)]
"""An id as text, which is the same whether it is written as 7, "7" or, by a table with gaps, 7.0."""


@contextmanager
def reading(file: Path, kind: str) -> Iterator[None]:
    """Turn whatever goes wrong in the block into an `UnusableFileError` that names the file and its `kind`."""
    try:
        if file.stat().st_size > MAX_LABEL_FILE_BYTES:
            raise UnusableFileError(file, f"a label file can have at most {MAX_LABEL_FILE_BYTES // 10**6} MB")
        yield
    except InvalidLabelsError as error:
        raise UnusableFileError(file, f"not valid {kind}: {error}") from error
    except ValidationError as error:
        raise UnusableFileError(file, f"not valid {kind}: {_first_fault(error)}") from error
    except RecursionError as error:
        raise UnusableFileError(file, f"not valid {kind}: it is nested too deeply") from error
    except OSError as error:
        raise UnusableFileError(file, (error.strerror or "cannot be opened").lower()) from error


def read_text(file: Path) -> Decoded:
    """A label file's text, in whatever encoding it was saved, with each line ending in a line feed."""
    with reading(file, "text"):
        decoded = decode(file.read_bytes())
    if decoded is None or "\0" in decoded.text:
        raise UnusableFileError(file, "not text that can be read; save it as UTF-8")
    return decoded._replace(text=decoded.text.replace("\r\n", "\n").replace("\r", "\n"))


def read_json(file: Path) -> Any:
    """A label file's parsed JSON. An error says where it is damaged."""
    with reading(file, "JSON"):
        try:
            return json.loads(read_text(file).text)
        except json.JSONDecodeError as error:
            raise InvalidLabelsError(
                f"it is cut off or damaged at line {error.lineno}, column {error.colno}"
            ) from error
        except ValueError as error:
            raise InvalidLabelsError("a number in it is too long") from error


def _first_fault(error: ValidationError) -> str:
    """The first thing that pydantic found wrong, in words such as: 'annotations', entry 3, 'bbox' is missing."""
    fault = error.errors()[0]
    place = ", ".join(f"entry {step + 1}" if isinstance(step, int) else f"'{step}'" for step in fault["loc"]) or "it"
    if fault["type"] == "missing":
        return f"{place} is missing"
    expected = next((words for starts, words in _EXPECTED.items() if fault["type"].startswith(starts)), None)
    return f"{place} should be {expected}" if expected else f"{place} has a value that does not belong there"
