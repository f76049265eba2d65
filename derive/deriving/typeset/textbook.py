"""The compact spellings that a textbook uses, where the plain printer spells things out."""

from __future__ import annotations

import re
from collections.abc import Sequence

from derive.maths.algebra import build
from derive.maths.algebra.printing.layout import Binding, Piece
from derive.maths.algebra.printing.tex import LatexPrinter
from derive.maths.algebra.terms import Op, Term

_NAMES = (Op.SYMBOL, Op.CALL, Op.PROBABILITY)
_ACCENTED = re.compile(r"(\\(?:hat|bar|tilde))\{(\\?[A-Za-z]+)\}(.*)")
_LONGEST_POWER = 14  # nodes


class TextbookPrinter(LatexPrinter):
    def name(self, symbol: Term, spelling: str) -> str:
        if symbol.shape and (found := _ACCENTED.fullmatch(spelling)):
            return f"{found[1]}{{{super().name(symbol, found[2])}}}{found[3]}"
        return super().name(symbol, spelling)

    def subscript(self, indices: Sequence[Term]) -> str:
        if len(indices) == 2 and all(index.number in range(1, 10) for index in indices):
            return self.script("_", "".join(map(self.text, indices)))
        return super().subscript(indices)

    def _function(self, term: Term) -> Piece | str:
        argument = term.args[0]
        if term.data == "log" and argument.op in (Op.DENSITY, Op.SUM, Op.INTEGRAL, Op.PRODUCT):
            return Piece(f"{self.style.log} {self.text(argument)}", Binding.OPEN)
        if term.data == "exp" and self.style.short_powers and argument.size <= _LONGEST_POWER:
            power = self.text(argument)
            if not re.search(r"\\(frac|sum|int)", power):
                return Piece("e" + self.script("^", power), Binding.FACTOR)
        return super()._function(term)

    def _call(self, term: Term) -> Piece:
        head, *arguments = term.args
        if len(arguments) == 2 and "KL" in head.data:
            return self.applied(self.text(head), r" \,\|\, ".join(map(self.text, arguments)))
        if len(arguments) > 1 and head.data in self.style.conditional:
            return self.applied(
                self.text(head), self.given(self.listed(arguments[:-1]), arguments[-1:])
            )
        return super()._call(term)

    def _density(self, term: Term) -> Piece:
        point, law = term.args
        inside = self.text(point) + self.style.parameters + self.listed(law.args)
        return self.applied(self._family(law), inside)

    def _covariance(self, term: Term) -> Piece:
        text = super()._covariance(term).text
        return Piece(text.replace("{Var}", "{Cov}", bool(term.shape)), Binding.FACTOR)

    def _members(self, stack: Term) -> str:
        row, index, *ends = stack.args
        first, last = (self.text(build.substitute(row, {index: end})) for end in ends)
        return rf"{first}, \dots, {last}"

    def _stack(self, term: Term) -> str:
        if term.args[0].shape:
            return super()._stack(term)
        return self.bracket(self._members(term)) + self.script("^", self.marks["T"])

    def _diagonal(self, term: Term) -> Piece:
        if term.args[0].op is Op.STACK and term.args[0].args[0].shape is None:
            return self.applied(self.word("diag"), self._members(term.args[0]))
        return super()._diagonal(term)

    def _derivative(self, term: Term) -> Piece:
        body, variable = term.args
        if body.op is Op.CALL and body.args[1:] == (variable,) and not term.shape:
            return self.applied(self.text(body.args[0]) + "'", self.text(variable))
        if variable == build.MOTION:
            return super()._derivative(term)
        order, below = "", self._by(variable)
        if body.op is Op.DERIVATIVE:
            order, (body, first) = "^2", body.args
            if first.shape and variable.shape:
                below = rf"{self._by(first)} \, {self._by(build.transpose(variable))}"
            elif first == variable and first.op is Op.SYMBOL:
                below += "^2"
            else:
                below = rf"{below} \, {self._by(first)}"
        if body.op in _NAMES:
            return Piece(rf"\frac{{\partial{order} {self.text(body)}}}{{{below}}}", Binding.FACTOR)
        return self._over(rf"\frac{{\partial{order}}}{{{below}}}", body)

    def _by(self, variable: Term) -> str:
        return rf"\partial {self.tight(variable, Binding.FACTOR)}"
