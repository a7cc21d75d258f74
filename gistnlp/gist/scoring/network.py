"""Running a detector's network on ONNX Runtime."""

import ctypes
import os
import threading
import weakref
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from contextvars import ContextVar
from typing import Any

import numpy as np

from gistnlp.cpus import thread_count

Arrays = Mapping[str, np.ndarray]
Network = Callable[[Arrays], Arrays]
"""A function from named inputs to named outputs. It ignores inputs that it does not need, and is thread-safe."""

interruption: ContextVar[threading.Event | None] = ContextVar("interruption", default=None)
"""Once this event is set, a network that is called in this context raises `CancelledError`."""

# ONNX Runtime's official builds send usage events to Microsoft unless this is set before they start.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


class OnnxNetwork:
    """A `Network` on the CPU, from the bytes of an ONNX file."""

    def __init__(self, contents: bytes) -> None:
        self._contents = contents
        self._session = self._open()
        self._inputs = [one.name for one in self._session.get_inputs()]
        self._outputs = [one.name for one in self._session.get_outputs()]
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        _networks.add(self)

    def __call__(self, inputs: Arrays) -> Arrays:
        if (event := interruption.get()) and event.is_set():
            raise CancelledError
        self._session = self._session or self._open()
        outputs = self._session.run(self._outputs, {name: inputs[name] for name in self._inputs})
        return dict(zip(self._outputs, outputs, strict=True))

    def __reduce__(self) -> tuple[type["OnnxNetwork"], tuple[bytes]]:
        return OnnxNetwork, (self._contents,)

    def _open(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = thread_count()
        options.enable_mem_pattern = False  # It would make and keep a plan for each length of text.
        options.log_severity_level = 4  # Failures are raised, so they need not be printed too.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.add_session_config_entry("session.load_model_format", "ONNX")
        return onnxruntime.InferenceSession(self._contents, options, ["CPUExecutionProvider"], enable_fallback=False)


def _abandon_sessions() -> None:
    """A forked child has none of a session's threads, and freeing the session would wait for them for ever."""
    for network in _networks:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(network._session))
        network._session = None


_networks: weakref.WeakSet[OnnxNetwork] = weakref.WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_sessions)
