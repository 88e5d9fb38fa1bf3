"""The registry behind every kind that a plug-in can add: rankings, gates, slot rules, importers and metrics."""

from collections.abc import Iterator, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from casmi_spec.core.errors import InputError, clipped, examples, suggestion

T = TypeVar("T")


class Plugin(NamedTuple):
    """The package, or the notebook, that a kind comes from."""

    name: str
    version: str


class Registry(Mapping[str, T], Generic[T]):
    """Kinds by name. Installed packages are searched only for a name that is not here yet, to keep start-up short.

    As a mapping, it holds the kinds that have been added or loaded so far.
    """

    def __init__(self, noun: str, entry_point_group: str, base: type[Any]) -> None:
        self.noun, self.entry_point_group, self.base = noun, entry_point_group, base
        self._kinds: dict[str, T] = {}
        self._plugins: dict[str, Plugin] = {}

    def __getitem__(self, name: str) -> T:
        return self._kinds[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._kinds)

    def __len__(self) -> int:
        return len(self._kinds)

    def takes(self, kind: object) -> bool:
        return isinstance(kind, self.base)

    def own_name(self, kind: T) -> str | None:
        """The name that a kind gives itself, if it gives one."""
        return getattr(kind, "name", None)

    def add(self, name: str, kind: T, plugin: Plugin | None = None) -> None:
        """A built-in kind has no `plugin`. A plug-in may replace its own kind, as when a notebook cell is run again."""
        if not self.takes(kind):
            raise InputError(f"the {self.noun} {name!r} must be built on {self.base.__name__}")
        if self.own_name(kind) not in (None, name):
            raise InputError(
                f"the {self.noun} {name!r} calls itself {self.own_name(kind)!r}; use one name for both"
            )
        holder = self._plugins.get(name)
        if name in self._kinds and not (holder and plugin and holder.name == plugin.name):
            owner = holder.name if holder else "casmi-spec"
            raise InputError(f"{owner} already has the {self.noun} {name!r}; choose another name")
        self._kinds[name] = kind
        if plugin:
            self._plugins[name] = plugin

    def named(self, name: str) -> T:
        if name not in self._kinds:
            self._load(name)
        return self._kinds[name]

    def plugins_of(self, name: str) -> dict[str, str]:
        """The name and version of the plug-in behind a kind, for a signature; empty for a built-in kind."""
        plugin = self._plugins.get(name)
        return {plugin.name: plugin.version} if plugin else {}

    def available(self) -> list[str]:
        """Every name that `named` would find, those of installed plug-ins included."""
        return list(dict.fromkeys([*self._kinds, *(entry.name for entry in self._entry_points())]))

    def _entry_points(self) -> list[Any]:
        from importlib.metadata import entry_points

        return list(entry_points(group=self.entry_point_group))

    def _load(self, name: str) -> None:
        offers = [entry for entry in self._entry_points() if entry.name == name]
        if not offers:
            raise InputError(
                f"there is no {self.noun} {clipped(name)!r}; {suggestion(name, self.available())} "
                "(If a plug-in provides it, install that plug-in.)"
            )
        if len(offers) > 1:
            packages = examples(sorted(entry.dist.name for entry in offers))
            raise InputError(f"the plug-ins {packages} each provide the {self.noun} {name!r}; uninstall one")
        plugin = Plugin(offers[0].dist.name, offers[0].dist.version)
        try:
            kind = offers[0].load()
        except Exception as error:
            raise InputError(
                f"the plug-in {plugin.name} {plugin.version} cannot be loaded ({error!r}); repair or reinstall it"
            ) from error
        self.add(name, kind, plugin)
