"""Hides network latency in games: prediction, interpolation, lag compensation and replication."""

# ruff: noqa: F403
from ._client import *
from ._clock import *
from ._corrections import *
from ._entity import *
from ._events import *
from ._fields import *
from ._game import *
from ._generated import c as _c
from ._generated.enums import *
from ._generated.errors import *
from ._generated.records import *
from ._generated.settings import *
from ._history import *
from ._inputs import *
from ._interpolator import *
from ._link import *
from ._manifest import *
from ._object import *
from ._packet import *
from ._predictor import *
from ._recorded_states import *
from ._recorder import *
from ._recording import *
from ._reference import *
from ._schema import *
from ._server import *
from ._shapes import *
from ._transport import *
from ._viewer import *

__version__ = _c.nr_version()
ABI_VERSION = _c.nr_abi_version()
PROTOCOL_VERSION = _c.NR_PROTOCOL_VERSION
CHANNEL_COUNT = _c.NR_CHANNEL_COUNT
CLIP_MESSAGE_TYPE = _c.NR_CLIP_MESSAGE_TYPE
FIRST_PROVISIONAL_ID = _c.NR_FIRST_PROVISIONAL_ID
