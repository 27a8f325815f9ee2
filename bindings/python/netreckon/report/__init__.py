"""Records a run, for `python -m netreckon report` to plot."""

from ._recorder import Recorder

__all__ = ["Recorder"]
