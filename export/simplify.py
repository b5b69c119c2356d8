"""Makes a traced graph quicker to load, with onnxruntime's own optimiser.

onnxscript's leaves a few nodes fewer, but takes fifty times as long, with its import.
"""

import tempfile
from pathlib import Path

import onnx
from onnx.helper import make_node

from rooflight.device.core.bundle import load_session


def simplified(model: onnx.ModelProto) -> onnx.ModelProto:
    """With constants folded and repeated nodes merged. It keeps its inputs and outputs."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "simplified.onnx")
        load_session(_with_foldable_sizes(model).SerializeToString(), simplify_to=file)
        graph = onnx.load_from_string(file.read_bytes()).graph
    # Their order comes from a hash table, and the same policy must give the same bytes.
    graph.initializer.sort(key=lambda constant: constant.name)
    del graph.value_info[:]
    # The saved model lists every operator set that onnxruntime knows, used or not.
    return onnx.ModelProto(graph=graph, opset_import=model.opset_import)


def _with_foldable_sizes(model: onnx.ModelProto) -> onnx.ModelProto:
    """ndonnx branches on Size to allow for empty arrays, and onnxruntime folds only Shape."""
    result = onnx.ModelProto()
    result.CopyFrom(model)
    del result.graph.node[:]
    for node in model.graph.node:
        if node.op_type == "Size":
            shape = f"{node.output[0]}_shape"
            result.graph.node.append(make_node("Shape", node.input, [shape]))
            node = make_node("ReduceProd", [shape], node.output, keepdims=0)
        result.graph.node.append(node)
    return result
