"""Softplus and the sigmoid, of z and of −z, all from the one exponential e^-|z|."""

from __future__ import annotations

import sympy

from codegen.nodes import Graph, Node


def spelled_out(graph: Graph, node: Node) -> Node:
    if node.op not in ("_softplus", "_sigmoid"):
        return node
    entrywise, (z,) = graph.entrywise, node.args
    zero, one = (graph.node("number", data=sympy.Integer(value)) for value in (0, 1))
    size = entrywise("np.abs", z.args[0] if z.op == "negate" else z)
    tail = entrywise("np.exp", entrywise("negate", size))
    if node.op == "_softplus":
        return entrywise("add", entrywise("np.maximum", z, zero), entrywise("log1p", tail))
    above = entrywise("np.maximum", tail, entrywise(">", z, zero))
    return entrywise("divide", above, entrywise("add", one, tail))
