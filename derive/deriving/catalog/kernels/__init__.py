"""The kernels that the derivations ask for, each rewritten for speed or accuracy under proof."""

from __future__ import annotations

from codegen.rendering import helpers_called, render, support
from derive.deriving.catalog.gaussian import Density, multivariate_density, univariate_density
from derive.deriving.catalog.kernels import (
    linear,
    merging,
    pairing,
    quadratic,
    shrinking,
    univariate,
    unrolled,
)

__all__ = ["sources"]


def sources(
    scalar_density: Density = univariate_density, vector_density: Density = multivariate_density
) -> dict[str, str]:
    """The text of each Python file in generated/. Raises ValueError if a rewriting fails."""
    scores = quadratic.rewritings(vector_density)
    contexts = {
        "univariate.py": univariate.arithmetic(scalar_density),
        "quadratic.py": quadratic.arithmetic(scores),
        "_forms.py": pairing.arithmetic(),
        "_moments.py": merging.arithmetic(),
        "_shrinkage.py": shrinking.arithmetic(),
        "_linear.py": linear.arithmetic(vector_density, scores),
        "_compiled.py": unrolled.arithmetic(scores),
    }
    files = {}
    for name, context in contexts.items():
        called = helpers_called(render(name, helpers=["_"], **context))
        files[name] = render(name, helpers=called, **context)
    files["_support.py"] = render("_support.py", **support(*files.values()))
    return {"__init__.py": render("__init__.py"), **files}
