"""Rough costs of the nodes, by which the sizes of blocks and the number of threads are chosen."""

from __future__ import annotations

import sympy

from codegen.expressions import Expression
from codegen.nodes import Index, Node

# In multiplications.
_COSTS = {
    **dict.fromkeys(("np.exp", "np.log", "expm1", "log1p", "logaddexp", "_log_size"), 15),
    **dict.fromkeys(("power", "np.sin", "np.cos", "np.tan", "np.tanh", "_root", "_polygamma"), 20),
    **dict.fromkeys(("divide", "sqrt", "where"), 3),
}
_SPECIAL_FUNCTION = 30
# These gain nothing from our threads, as they have BLAS's.
UNTHREADED = frozenset({"matvec", "matmul", "solve", "solve_vector"})


def floats(node: Node, each: Index | None = None) -> Expression:
    """How many it holds for one element of the batch, and one value of the counter `each`."""
    if node.op == "sweep":
        return node.data.width * node.data.index.count
    return sympy.Mul(*node.shape, *(index.count for index in node.indices if index != each))


def work_of(node: Node, each: Index | None = None) -> Expression:
    if node.op == "sweep":
        return node.data.work * node.data.index.count
    if node.op in ("contract", "sum"):
        return sympy.Add(*(floats(arg, each) for arg in node.args if each in (None, *arg.indices)))
    cost = _SPECIAL_FUNCTION if node.op.startswith("special.") else _COSTS.get(node.op, 1)
    return cost * floats(node, each)
