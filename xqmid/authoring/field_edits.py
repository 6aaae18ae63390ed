"""What a user asks of a draft's fields, and the steering that makes `learn` do it.

An edit hangs on where its field is and not on the field's name, so it outlasts a change of domain or page.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from xqmid.database.settings import Source
from xqmid.database.snapshot import digest
from xqmid.declaration import Declared, Pin, parse_field, parse_pin
from xqmid.errors import UsageError
from xqmid.pattern import Field, Pattern

#: The key of a field that the user made begins so, in the front end too.
_OWN = "pin-"


@dataclass(frozen=True)
class Edit:
    """The changes to one field. What is empty stays as it was learnt."""

    name: str = ""
    type: str = ""
    drop: bool = False
    #: The pin that makes the field, if the user pointed at it.
    pin: str = ""


@dataclass(frozen=True)
class Wishes:
    """All that the user has chosen for a draft."""

    #: Keys of xqmid.toml, other than `pins`, `rename` and `drop`.
    steering: Mapping[str, Any] = field(default_factory=dict)
    #: By the keys that `key_fields` gives the fields.
    edits: Mapping[str, Edit] = field(default_factory=dict)
    follow: bool = False

    @property
    def unedited(self) -> dict[str, Any]:
        """The steering that gives every field, before any is renamed, retyped or dropped."""
        return {**self.steering, "pins": [edit.pin for edit in self.edits.values() if edit.pin]}


def key_fields(pattern: Pattern, edits: Mapping[str, Edit]) -> dict[str, tuple[str, Field]]:
    """Each field and its path, by a key that stands for its place. A pinned one has its edit's key."""
    pinned = {parse_pin(edit.pin).declared.name: key for key, edit in edits.items() if edit.pin}
    keys: dict[str, str] = {}
    for path, each in pattern.walk():
        place = (keys.get(path.rpartition("/")[0]), each.select, each.cut, each.read)
        key = pinned.get(path) or digest(path if pattern.closed else place)[:12]
        while key in keys.values() or (key in pinned.values() and path not in pinned):
            key += "+"
        keys[path] = key
    return {keys[path]: (path, each) for path, each in pattern.walk()}


def steer(pattern: Pattern, wishes: Wishes) -> tuple[dict[str, Any], dict[str, str]]:
    """The whole steering for the edits to an unedited pattern, and each kept field's new path by its key."""
    fields = key_fields(pattern, wishes.edits)
    edits = {path: wishes.edits.get(key, Edit()) for key, (path, _) in fields.items()}
    pins, drop, paths = [], [], {}
    rename: dict[str, str] = {}
    # What the paths of each whole's parts now begin with.
    openings = {"": ""}
    for key, (path, each) in fields.items():
        edit, name = edits[path], edits[path].name or each.name
        opening = openings[path.rpartition("/")[0]]
        openings[path] = opening if edit.drop else f"{opening}{name}/"
        pin = parse_pin(edit.pin) if edit.pin else Pin(Declared(each.name))
        if edit.type:
            asked = parse_field(f"{each.name}:{edit.type}")
            pin = replace(pin, declared=replace(asked, repeated=each.repeated, required=each.required))
        if edit.drop:
            keeps_parts = any(other.startswith(f"{path}/") and not edits[other].drop for other in edits)
            drop.append(path + "/." * keeps_parts)
        elif edit.type and path != each.name:
            # The pin that types a part makes a field of it, beside its whole.
            if path.count("/") > 1 or each.name in edits:
                raise UsageError(f"{path} cannot be given a type; click its value to make a field of it")
            drop.append(path)
            paths[key] = name
            rename |= {each.name: name} if name != each.name else {}
        else:
            paths[key] = opening + name
            # A pin takes its new name itself, unless it would then replace another field.
            if pin.selector and (pattern.closed or (key.startswith(_OWN) and name not in edits)):
                pin = replace(pin, declared=replace(pin.declared, name=name))
            elif name != each.name:
                rename[path] = name
        if edit.pin or (edit.type and not edit.drop):
            pins.append(str(pin))
    return {**wishes.steering, "pins": pins, "rename": rename, "drop": drop}, paths


def recall_pins(source: Source) -> dict[str, Edit]:
    """An edit for each of a source's pins, under the name that its field has before any renaming."""
    originals = {after: before for before, after in source.rename.items() if "/" not in before}
    edits = {}
    for pin in map(parse_pin, source.pins):
        name = originals.get(pin.declared.name, pin.declared.name)
        edits[_OWN + name] = Edit(pin=str(replace(pin, declared=replace(pin.declared, name=name))))
    return edits


def recall_edits(source: Source, pattern: Pattern, names: Mapping[str, str]) -> Iterator[tuple[str, Edit]]:
    """The edits to an unedited pattern that a source's steering asks for. Its fields keep their `names`."""
    pinned = recall_pins(source)
    if pattern.closed:
        yield from pinned.items()
        return
    tops = {each.name for each in pattern.fields}
    for key, (path, each) in key_fields(pattern, pinned).items():
        spellings = [path] if each.name in tops else [path, each.name]
        name = next((source.rename[own] for own in spellings if own in source.rename), each.name)
        wholes = [path[:at] for at, character in enumerate(path) if character == "/"]
        drop = _is_among([*spellings, *wholes, f"{path}/.", *[name] * (name not in tops)], source.drop)
        name = names.get(path, name)
        yield key, replace(pinned.get(key, Edit()), name=name * (name != each.name), drop=drop)


def _is_among(spellings: Sequence[str], dropped: Sequence[str]) -> bool:
    return not set(spellings).isdisjoint(dropped)
