import ndonnx
import numpy as np
import pytest

from rooflight.device.core.bundle import load_session
from rooflight.export.graph import IR_VERSION
from rooflight.export.simplify import simplified

ROW = np.float32([[-3, -0.5, 0.5, 3]])


def low_used_twice(xp, x):
    low = xp.maximum(x, -1.0)
    return xp.minimum(low, 1.0) * low


@pytest.mark.parametrize(
    ("function", "gone", "kept"),
    [
        (lambda xp, x: xp.clip(x, -1.0, 1.0), {"Max", "Min"}, {"Clip"}),
        (lambda xp, x: xp.minimum(xp.maximum(x, 2.0), 1.0), {"Max", "Min"}, {"Clip"}),
        (lambda xp, x: xp.minimum(xp.maximum(x, xp.asarray(-ROW)), 1.0), {"Clip"}, {"Max"}),
        (low_used_twice, {"Clip"}, {"Max"}),
        (lambda xp, x: x / xp.max(x), {"If", "Size"}, {"ReduceMax"}),
    ],
)
def test_a_simplified_graph_has_fewer_nodes_and_the_same_answers(function, gone, kept):
    x = ndonnx.argument(shape=ROW.shape, dtype=ndonnx.float32)
    model = simplified(ndonnx.build({"x": x}, {"y": function(ndonnx, x)}))
    model.ir_version = IR_VERSION
    operators = {node.op_type for node in model.graph.node}
    assert operators >= kept and not operators & gone
    session = load_session(model.SerializeToString())
    for row in (ROW, np.where(ROW > 1, np.nan, ROW)):
        np.testing.assert_allclose(session.run(None, {"x": row})[0], function(np, row), 1e-6)
