"""Running a detector's network on ONNX Runtime."""

import os
from collections.abc import Callable, Mapping

import numpy as np

Arrays = Mapping[str, np.ndarray]
Network = Callable[[Arrays], Arrays]
"""A function from named inputs to named outputs. It ignores inputs that it does not need, and is thread-safe."""

# ONNX Runtime's official builds send usage events to Microsoft unless this is set before they start.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def thread_count() -> int:
    """`OMP_NUM_THREADS`, but no more than the CPUs that this process may use."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    wanted = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(cpus, int(wanted) or cpus) if wanted.isdecimal() else cpus


class OnnxNetwork:
    """A `Network` on the CPU, from the bytes of an ONNX file."""

    def __init__(self, contents: bytes) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = thread_count()
        options.enable_mem_pattern = False  # It would make and keep a plan for each length of text.
        options.log_severity_level = 4  # Failures are raised, so they need not be printed too.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.add_session_config_entry("session.load_model_format", "ONNX")
        self._contents = contents
        self._session = onnxruntime.InferenceSession(contents, options, ["CPUExecutionProvider"], enable_fallback=False)
        self._inputs = [one.name for one in self._session.get_inputs()]
        self._outputs = [one.name for one in self._session.get_outputs()]
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def __call__(self, inputs: Arrays) -> Arrays:
        outputs = self._session.run(self._outputs, {name: inputs[name] for name in self._inputs})
        return dict(zip(self._outputs, outputs, strict=True))

    def __reduce__(self) -> tuple[type["OnnxNetwork"], tuple[bytes]]:
        return OnnxNetwork, (self._contents,)
