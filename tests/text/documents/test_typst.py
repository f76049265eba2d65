import json
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive import check_text
from derive.text.documents import DocumentError, read, read_text
from derive.text.documents.characters import symbols
from derive.text.documents.model import Skipped
from derive.text.documents.typst import library
from tests.text.documents.blocks import formulas, maths, of_kind, outline, words
from tests.text.documents.test_reader_fuzz import assert_sound


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("$u-1-(4)/(u+1)$", r"u-1-\frac{4}{u+1}"),
        ("$lr(chevron.l 1, 0 angle.r)$", r"\langle1,0\rangle"),
        ("$lr(x^2 |)_0^1$", r"\left.x^{2}\right|_{0}^{1}"),
        ('$a =^"def" b$', r"a\overset{\text{def}}{=}b"),
        ('$op("Var")(bold(x)) hat(mu)$', r"\operatorname{Var}(\boldsymbol{x})\hat{\mu}"),
        ('$mat(delim: "|", a, b; c, d)$', r"\begin{vmatrix}a&b\\c&d\end{vmatrix}"),
        ('$cases(1 "if" x, 0)$', r"\begin{cases}1&\text{if}x\\0\end{cases}"),
        ('#set math.vec(delim: "[")\n$vec(1, 2)$', r"\begin{bmatrix}1\\2\end{bmatrix}"),
        ("#let row(..xs) = math.mat(..xs)\n$row(1, 2)$", r"\begin{pmatrix}1&2\end{pmatrix}"),
        ("#let pw(x, n: 2) = $#x^#n$\n$pw(a) pw(b, n: 3)$", "a^{2}b^{3}"),
        ("#let k = 3\n#{ k += 1 }\n$#k + #(2 * k)$", "4+8"),
        ("#let a = $1$\n#[#let a = $2$]\n$#a$", "1"),
        ("#let aa = $1$\n#let f() = $aa$\n#let aa = $2$\n$#f() aa$", "12"),
        ('#import "@preview/physica:0.9.5": *\n$dv(f, x, 2)$', r"\frac{d^{2}f}{dx^{2}}"),
        ('#show: a.with(b: "$")\n`$` \\$ /* $ /* $ */ $ */ https://a.b//c $x$', "x"),
        ("#show: shorthands.with(($+-$, $plus.minus$))\n$a +- b + -c$", r"a\pmb+-c"),
        ("$a #pause + #uncover(2)[$b$] #linebreak() c$", r"a+b\\c"),
        ("#hide[$1$] #if false [$2$] else [$3$]", "3"),
        ("#let twice(b) = [#b #b]\n#twice[$1$]", "1"),
    ],
)
def test_formulas_become_latex(text, latex):
    assert maths(text, "typst") == [f"${latex}$"]


def test_content_is_never_lost_in_what_cannot_be_followed():
    text = """#import "@local/own:1.0.0": *
#example(title: [$a$])[$b$]
#if sys.inputs.x == "1" [$c$] else [$d$]
#let f(body) = context { let n = counter("n").get(); stack(..n, body) }
#f[$e$]
#for x in data [$f$]
- $g$
  - $h$
$i$"""
    assert outline(read_text(text, "typst")) == "example( a b ) c d e f item( g item( h ) ) i"


@pytest.mark.parametrize(
    "text",
    [
        "$ #calc.pow(2, 3) = #calc.pow(2, 4) $",
        "#let k = 1\n#if unknown { k = 2 }\n$ #k + 1 = 2 $",
        "#let k = 1\n#while k < 5 { k += 1 }\n$ #k + 1 = 3 $",
        "#let ks = (1,)\n#ks.push(2)\n$ #ks.len() + 1 = 2 $",
        "$ dv(x^2, x, d: delta) = 3x $",
    ],
)
def test_a_value_that_is_not_known_decides_nothing(text):
    assert {step.verdict for step in check_text(text, "typst").steps} <= {"unchecked", "given"}


def test_a_finding_points_into_the_typst_source():
    report = check_text("= A\n$ (alpha + 1)^2\n    = alpha^2 - 2 alpha + 1 $", "typst")
    assert " 3 |     = alpha^2 - 2 alpha + 1 $\n   |               ^\n" in str(report)


def test_imports_and_includes(course, tmp_path):
    course(
        {
            "derive.toml": "",
            "lib/a.typ": '#import "b.typ": one\n#let two = $one + one$\n$ 9 $',
            "lib/b.typ": '#import "a.typ"\n#let one = $1$',
            "part.typ": "$ two $",
            "main.typ": '#import "/lib/a.typ" as lib: two as t\n#import "../out.typ"\n'
            '$ #t lib.one $ <eq:a>\nBy @eq:a\n#include "part.typ"',
        }
    )
    document = read(tmp_path / "main.typ", tmp_path)
    assert formulas(document) == ["$$1+11$$", r"$$\two$$"]
    assert "outside the project" in of_kind(Skipped, document)[0].message
    assert document.parts == (str(tmp_path / "part.typ"),)
    assert words("By @eq:a. *So*", "typst") == r"By \eqref{eq:a}. So"


@pytest.mark.parametrize(
    "code",
    [
        "#let f(x) = f(x)\n#f(1)",
        "#let f(n) = if n < 60 [#f(n + 1)#f(n + 1)]\n#f(0)",
        "#{ let a = $x$; for _ in range(99) { a = $#a #a$ } }",
        '#{ let a = ("x",); for _ in range(99) { a = (a, a) } }',
        "$ frac(1 $",
        "#f(1 2)",
    ],
)
def test_bad_code_is_named_and_costs_nothing_else(code):
    document = read_text(f"{code}\n$y$", "typst")
    assert (formulas(document), len(of_kind(Skipped, document))) == (["$y$"], 1)


def test_deep_nesting_is_refused():
    with pytest.raises(DocumentError, match="nests"):
        read_text("$" + "(" * 500, "typst")


MARKS = """$ $ # #let #if #for #import #set #show #f else in return ( ) [ ] { } = => , ; : . .. *
    _ ^ / \\ & ' ! " ` // /* */ + - @ < > x f 1 mat op lr attach accent cases h delim augment
    none √"""


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*MARKS.split(), " ", " ", "\n"]), max_size=25).map("".join))
def test_any_text_is_read(text):
    assert_sound(read_text(text, "typst"))


def compiled(values, folder):
    typst = pytest.importorskip("typst")
    (folder / "a.typ").write_text(f"#metadata(({', '.join(values)},)) <all>", "utf-8")
    return json.loads(typst.query(str(folder / "a.typ"), "<all>", field="value", one=True))


def test_symbols_are_those_of_the_compiler(tmp_path):
    listed = library._data()["symbols"].split()[::2] + [name for name, _ in library._letters()]
    names = [*listed, *{name.partition(".")[0] for name in listed}]
    theirs = compiled([f"str(sym.{name})" for name in names], tmp_path)
    assert [library.symbol(name).character for name in names] == [x[0] for x in theirs]


def random_formula(draw, depth=3):
    if not depth or draw.random() < 0.2:
        return draw.choice(["a", "f", "2", "3.5", " pi ", "n!", "g'"])
    shapes = "@/@ @/@ @^@ @_@ @_@^@ @+@ @-@ (@) (@) [@] f(@) @(@) √@ @~@ @~/~@ ~sqrt(@) ~pi(@)"
    shape = draw.choice(shapes.split())
    return re.sub("@", lambda _: random_formula(draw, depth - 1), shape.replace("~", " "))


def laid_out(part):
    """The compiler's own tree, as LaTeX."""
    kind = part["func"]
    if kind == "frac":
        return rf"\frac{{{laid_out(part['num'])}}}{{{laid_out(part['denom'])}}}"
    if kind == "attach":
        marks = {"tr": "{}", "b": "_{{{}}}", "t": "^{{{}}}"}
        scripts = (form.format(laid_out(part[key])) for key, form in marks.items() if key in part)
        return laid_out(part["base"]) + "".join(scripts)
    if kind == "root":
        return rf"\sqrt{{{laid_out(part['radicand'])}}}"
    inside = part.get("children", [part["body"]] if "body" in part else [])
    return (
        "'" * part.get("count", 0) + symbols(part.get("text", "")) + "".join(map(laid_out, inside))
    )


def test_scripts_and_fractions_bind_as_in_the_compiler(tmp_path):
    draw = random.Random(0)
    texts = [f"${random_formula(draw).strip()}$" for _ in range(600)]
    for text, tree in zip(texts, compiled(texts, tmp_path), strict=True):
        (ours,) = maths(text, "typst")
        assert re.sub(r"\\left|\\right|\$", "", ours) == laid_out(tree).replace(" ", ""), text
