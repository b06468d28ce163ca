"""Checking what the classroom's components send back."""

from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from staffroom.core.errors import StaffroomError
from staffroom.dashboard.widgets.scripts import mount


class CardRequest(BaseModel):
    """What a button on a class's card asks for."""

    teach: str | None = None
    """The class to which the drawing on the canvas is added."""
    remove: list[int] = []
    """The ids of examples that leave their class."""
    name: str | None = None
    """The class that those examples join instead. This is how a class is renamed."""


def checked[Sent](kind: type[Sent], value: object) -> Sent:
    """A value from the browser as the given type."""
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        raise StaffroomError("The browser sent something unexpected. Reload the page.") from error


def mount_asking[Sent](name: str, data: dict[str, Any], key: str, event: str, kind: type[Sent]) -> Sent | None:
    """Show a component as `mount` does, and return what it has just sent as `event`, checked to be a `kind`."""
    sent = mount(name, data, key=key, event=event)
    return checked(kind, sent) if sent else None
