"""A compiled formula held against JAX and the strict Array API."""

from dataclasses import replace

import array_api_strict as strict
import jax
import numpy as np
import sympy as sp
from numpy.testing import assert_allclose

from codegen.expressions import Entrywise, dimensions, in_our_terms, is_matrix
from codegen.generating import generate
from codegen.reference import samples
from codegen.request import Gradient
from codegen.signature import Signature

jax.config.update("jax_enable_x64", True)


def as_scalar(expression):
    """A function of all the entries, in which each has a weight of its own."""
    if not is_matrix(expression):
        return expression
    rows, columns = dimensions(expression)
    entry = sp.Symbol("#entry", real=True)
    waves = Entrywise(sp.Lambda(entry, sp.sin(entry)), expression)
    return sp.Trace(sp.OneMatrix(1, rows) * waves * sp.OneMatrix(columns, 1))


def assert_close(found, expected):
    scale = np.abs(expected).max()
    assert np.isfinite(scale) and np.shape(found) == np.shape(expected)
    assert_allclose(found, expected, rtol=0, atol=1e-10 * max(scale, 1e-3))


def assert_agrees_with_peers(request, differentiate=None):
    """By every argument, our gradients on both targets are those that JAX takes of the value."""
    expression = as_scalar(in_our_terms(request.expression))
    signature = Signature(expression, {})
    names = {own.name: signature.names[own.name] for own in signature.arrays if not own.picks}
    request = replace(request, expression=expression, gradients=list(map(Gradient, names)))
    ours, portable = generate(request), generate(replace(request, target="array-api"))
    values = samples(expression, request.facts, 2)[-1][0]
    given = {signature.names[own.name]: values[own.name] for own in signature.arguments}
    sizes = {signature.names[own.name] for own in signature.sizes}
    given = {name: int(own) if name in sizes else own for name, own in given.items()}
    moving = {name: given[name] for name in names.values()}

    value, gradients = ours.and_gradient(**given)
    differentiate = differentiate or (lambda f: jax.jit(jax.value_and_grad(f)))
    peer_value, peer = differentiate(lambda own: portable(**given | own))(moving)
    arrays = {name: strict.asarray(own) for name, own in given.items() if name not in sizes}
    strict_value, by_strict = portable.and_gradient(**given | arrays)
    assert_close(value, peer_value)
    assert_close(np.from_dlpack(strict_value), peer_value)
    for name in moving:
        assert_close(gradients[name], peer[name])
        assert_close(np.from_dlpack(by_strict[name]), peer[name])

    name = next(iter(moving))
    many = {name: np.broadcast_to(given[name], (2, 1, *given[name].shape))}
    for function in (ours, portable):
        for key, found in function.and_gradient(**given | many)[1].items():
            assert_close(found, np.broadcast_to(peer[key], (2, 1, *peer[key].shape)))
