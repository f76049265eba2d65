"""Backpropagation through a network with one hidden layer."""

from __future__ import annotations

from functools import cache

from derive.deriving.typeset.derivation import Derivation


@cache
def derivation() -> Derivation:
    x, a, z, y, t, W, V = (rf"\mathbf{{{letter}}}" for letter in "xazytWV")
    sizes = [rf"${W}$ is an $m \times d$ matrix", rf"${V}$ is a $k \times m$ matrix"]
    return (
        Derivation("Backpropagation", assume=sizes)
        .define(a, rf"{W} {x} + \mathbf{{b}}").because("For an input {}, define the layers", x)
        .define(z, rf"\tanh({a})")
        .define(y, rf"{V} {z} + \mathbf{{c}}")
        .start(rf"\frac{{1}}{{2}} \|{y} - {t}\|^2", name="E").label("loss")
        .because("Against a target {}, the loss is", t)
        .heading("The output layer")
        .differentiate(y, name=r"\boldsymbol\delta_2").because("Define the error at the output")
        .differentiate(V, of="loss").box("output weights")
        .differentiate(r"\mathbf{c}", of="loss")
        .heading("The hidden layer")
        .differentiate(a, of="loss", name=r"\boldsymbol\delta_1")
        .because("Carry the error back through the weights and the activation, and define")
        .differentiate(W, of="loss").box("hidden weights")
        .differentiate(r"\mathbf{b}", of="loss")
        .note("Each weight's gradient is the error at its output times the value at its input.")
    )  # fmt: skip
