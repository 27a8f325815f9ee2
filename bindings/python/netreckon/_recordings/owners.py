"""Who owns each entity that a viewer draws. The newest state may be of a later tick, so this goes by the events."""

from .._events import Despawned, OwnerChanged, Spawned
from .._viewer import Viewer


class Owners:
    """It takes all of the viewer's events."""

    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer
        self._owners: dict[int, int | None] = {}
        for cls in viewer.types:
            viewer.watch_lifecycle(cls)

    def update(self) -> None:
        for event in self._viewer.events():
            match event:
                case Spawned(entity=id, owner=owner) | OwnerChanged(entity=id, after=owner):
                    self._owners[id] = owner
                case Despawned(entity=id):
                    self._owners.pop(id, None)

    def of(self, id: int) -> int | None:
        return self._owners.get(id)
