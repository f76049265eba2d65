"""Terms to SymPy expressions and back. A 1×1 matrix product used as a scalar is a `Trace`."""

from derive.maths.algebra.bridge.reading import from_sympy
from derive.maths.algebra.bridge.writing import to_sympy

__all__ = ["from_sympy", "to_sympy"]
