"""Takes nodes out of a traced graph, since the device's time goes on their number.

onnxruntime's optimiser does most of it. onnxscript's would take fifty times as long.
"""

import tempfile
from collections import Counter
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
    _join_limits(graph)
    # The same policy must give the same bytes, in whatever order onnxruntime kept these.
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


def _join_limits(graph: onnx.GraphProto) -> None:
    """A Max and then a Min, each with a constant, become one Clip."""
    if any(field.HasField("g") for node in graph.node for field in node.attribute):
        return  # a branch or a loop may read the value between the two
    scalars = {
        constant.name
        for constant in graph.initializer
        if not constant.dims and constant.data_type == onnx.TensorProto.FLOAT
    }
    uses = Counter(name for node in graph.node for name in node.input)
    uses.update(output.name for output in graph.output)
    limits = [node for node in graph.node if len(node.input) == 2 and node.input[1] in scalars]
    lows = {node.output[0]: node for node in limits if node.op_type == "Max"}
    for node in limits:
        if node.op_type == "Min" and uses[node.input[0]] == 1 and (low := lows.get(node.input[0])):
            node.op_type, node.input[:] = "Clip", [*low.input, node.input[1]]
            graph.node.remove(low)
