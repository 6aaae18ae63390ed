"""A domain: a definition, with all that has been learnt on top of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from xqmid.errors import DomainError
from xqmid.files import write_atomically
from xqmid.meaning.domain import storage
from xqmid.meaning.domain.entity import Entity, Sighting, find_entity
from xqmid.meaning.domain.storage import Definition, Learnt

if TYPE_CHECKING:
    from xqmid.fetch.loading import PageSource

FOLDER = "domains"
_LEARNT = ".learnt.json"

Workspace = str | PathLike[str]
Example = tuple["PageSource", Mapping[str, str | Sequence[str]]]


@dataclass(frozen=True)
class Domain:
    """What is known of a subject, such as films. Learning gives a new domain and leaves this one as it is."""

    name: str
    definition: Definition = field(default=Definition(), repr=False)
    learnt: Learnt = field(default_factory=dict, repr=False, hash=False)

    @classmethod
    def load(cls, name: str | PathLike[str], workspace: Workspace | None = None) -> "Domain":
        """The domain in a `.toml` file, or that of this name in the workspace or among the shipped ones.

        Raises `DomainError` if there is none, or if its file is faulty.
        """
        path = Path(name)
        if path.suffix.lower() == ".toml":
            learnt = storage.read_learnt(path.with_name(path.stem + _LEARNT))
            return cls(path.stem, storage.read_definition(path), learnt)
        domain = cls._named(str(name), workspace)
        if not domain.entities:
            raise DomainError(
                f"there is no domain {str(name)!r}; {storage.hint(str(name), names(workspace))}"
            )
        return domain

    @classmethod
    def train(cls, name: str, examples: Iterable[Example], workspace: Workspace | None = None) -> "Domain":
        """Adds to the domain of this name, if there is one, what pages with known values teach.

        The examples' field names become element names as they are. Nothing is written: see `save`.
        """
        from xqmid.meaning.domain.training import sightings_by_site

        domain = cls._named(name, workspace)
        return replace(domain, learnt={**domain.learnt, **sightings_by_site(examples)})

    @classmethod
    def _named(cls, name: str, workspace: Workspace | None) -> "Domain":
        storage.check_name(name, "domain")
        own = None if workspace is None else Path(workspace, FOLDER, f"{name}.toml")
        if own and own.exists():
            return cls.load(own)
        meant = (
            each for key, each in storage.list_shipped().items() if name.casefold() in (key, *each.aliases)
        )
        learnt = storage.read_learnt(own.with_name(name + _LEARNT)) if own else {}
        return cls(name, next(meant, Definition()), learnt)

    @cached_property
    def entities(self) -> tuple[Entity, ...]:
        """The defined entities and the trained ones. One trained under a synonym takes that name."""
        seen: dict[str, list[Sighting]] = {}
        for sightings in self.learnt.values():
            for name, sighting in sightings.items():
                seen.setdefault(name, []).append(sighting)
        entities = {entity.name: entity for entity in self.definition.entities}
        for name, found in seen.items():
            free = [entity for key, entity in entities.items() if key == name or key not in seen]
            known = _counterpart(free, name, found)
            if known:
                del entities[known.name]
            else:
                known = _lent(name, found)
            labels = known.labels if known.name == name else (known.name, *known.labels)
            entities[name] = replace(known, name=name, labels=labels, sightings=tuple(found))
        return tuple(entities.values())

    @property
    def key(self) -> tuple[str, ...]:
        """The names of the entities that tell one record from another."""
        return tuple(entity.name for entity in self.entities if entity.key)

    @property
    def toml(self) -> str:
        """The text of a definition file with these entities. The statistics are not in it."""
        return storage.print_definition(replace(self.definition, entities=self.entities))

    def entity_for(self, name: str) -> Entity | None:
        """The entity that a field name or a label stands for, if any."""
        return find_entity(self.entities, name)

    def save(self, workspace: Workspace = ".") -> Path:
        """Keeps what was learnt in the workspace's `domains/` folder, and returns that file's path.

        What the file holds of other sources stays, and a definition that is there is never rewritten.
        """
        from filelock import FileLock

        path = Path(workspace, FOLDER, self.name + _LEARNT)
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(".lock")):
            write_atomically(path, storage.print_learnt({**storage.read_learnt(path), **self.learnt}))
            own = path.with_name(f"{self.name}.toml")
            if not own.exists() and self.definition not in storage.list_shipped().values():
                write_atomically(own, self.toml)
        return path


def names(workspace: Workspace | None = None) -> list[str]:
    """The names of the shipped domains and of the workspace's."""
    files = [] if workspace is None else [path.name for path in Path(workspace, FOLDER).glob("*")]
    own = {name.removesuffix(end) for name in files for end in (".toml", _LEARNT) if name.endswith(end)}
    return sorted(own | set(storage.list_shipped()))


def _lent(name: str, sightings: Sequence[Sighting]) -> Entity:
    """What is known of a new field from other subjects."""
    lent = _counterpart(storage.common_entities(), name, sightings)
    if lent is None:
        return Entity(name)
    alike = [each for each in storage.common_entities() if each.name == lent.name and each.type == lent.type]
    return replace(
        lent, key=False, labels=tuple(dict.fromkeys(label for each in alike for label in each.labels))
    )


def _counterpart(entities: Sequence[Entity], name: str, sightings: Sequence[Sighting]) -> Entity | None:
    """The known entity that a trained field is, going by its name, or else by how pages show it."""
    named = find_entity(entities, name)
    if named:
        return named
    if 2 * sum(sighting.headline for sighting in sightings) > len(sightings):
        return next((entity for entity in entities if entity.headline), None)
    labelled = (find_entity(entities, sighting.label) for sighting in sightings if sighting.label)
    return next(filter(None, labelled), None)
