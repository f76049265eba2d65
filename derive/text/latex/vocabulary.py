"""The LaTeX commands that we know. `SPELLINGS` maps the variants onto the ones listed here."""

from __future__ import annotations


def listed(names: str) -> frozenset[str]:
    return frozenset(names.split())


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def by_spelling(table: dict[str, str]) -> dict[str, str]:
    """Turn {meaning: "its spellings"} round."""
    return {spelling: key for key, spellings in table.items() for spelling in spellings.split()}


LETTERS = commands(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda
    mu nu xi omicron pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma
    Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell hbar Re Im imath jmath emptyset
    aleph beth wp eth digamma # clubsuit diamondsuit heartsuit spadesuit"""
)

SPELLINGS = by_spelling(
    {
        "=": r"== \eq",
        ":=": r"\coloneqq \Coloneqq \coloneq \triangleq \doteq \defeq \eqdef ≔ ≜ ≝",
        "=:": r"\eqqcolon ≕",
        "<": r"\lt",
        ">": r"\gt",
        r"\le": r"\leq \leqslant \leqq <= ≤ ⩽",
        r"\ge": r"\geq \geqslant \geqq >= ≥ ⩾",
        r"\ne": r"\neq ≠",
        r"\approx": r"\simeq \cong \approxeq \thickapprox ≈ ≃ ≅",
        r"\equiv": "≡",
        r"\propto": r"\varpropto ∝",
        r"\sim": r"\thicksim ∼",
        r"\in": "∈",
        r"\notin": "∉",
        r"\to": r"\rightarrow \longrightarrow -> → ⟶",
        r"\mapsto": r"\longmapsto ↦",
        r"\perp": r"\bot ⊥ ⟂",
        r"\ll": "≪",
        r"\gg": "≫",
        r"\subset": "⊂",
        r"\subseteq": "⊆",
        r"\exists": "∃",
        r"\dagger": r"\dag †",
        r"\angle": r"\measuredangle ∠",
        r"\oint": r"\oiint \varoint \ointctrclockwise \ointclockwise ∮ ∯",
        r"\iint": "∬",
        r"\iiint": "∭",
        r"\circ": "∘",
        r"\hbar": r"\hslash ℏ ħ",
        r"\mathfrak": r"\frak",
        r"\vdots": "⋮",
        r"\gets": r"\leftarrow \longleftarrow ←",
        r"\implies": r"\Rightarrow \Longrightarrow \therefore \leadsto => ⇒ ⟹ ∴",
        r"\iff": r"\Leftrightarrow \Longleftrightarrow \leftrightarrow \longleftrightarrow <=> ⇔ ⟺",
        r"\impliedby": r"\Leftarrow \Longleftarrow \because ⇐",
        r"\forall": "∀",
        "-": "− – ‐ ‑ —",
        r"\pm": r"\plusmn ±",
        r"\mp": "∓",
        r"\cdot": r"\cdotp \centerdot \sdot · ⋅ ∙",
        r"\times": "×",
        "*": r"\ast \star ∗ ⋆",
        "/": r"\div \slash ÷ ⁄ ∕",
        r"\otimes": "⊗",
        r"\odot": "⊙",
        r"\cup": "∪",
        r"\cap": "∩",
        r"\setminus": r"\backslash \smallsetminus",
        r"\land": r"\wedge \& ∧",
        r"\lor": r"\vee ∨",
        r"\dots": r"\ldots \cdots \dotsc \dotsb \dotsm \dotso \hdots ... … ⋯",
        r"\infty": r"\infin ∞",
        r"\partial": "∂",
        r"\nabla": r"\triangledown \bigtriangledown ∇",
        r"\sum": "∑",
        r"\prod": "∏",
        r"\int": r"\intop ∫",
        r"\sqrt": "√",
        r"\top": r"\intercal ⊤ ⊺",
        "'": r"\prime ′ ’",
        ":": r"\colon \vcentcolon",
        "|": r"\vert \lvert \rvert",
        r"\mid": "∣",
        r"\|": r"\Vert \lVert \rVert \parallel ‖ ∥",
        "(": r"\lparen",
        ")": r"\rparen",
        "[": r"\lbrack",
        "]": r"\rbrack",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        r"\langle": r"\lang ⟨ 〈",
        r"\rangle": r"\rang ⟩ 〉",
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
        r"\binom": r"\dbinom \tbinom",
        r"\quad": r"\qquad",
        "\\\\": r"\cr \newline",
        r"\%": "%",
        r"\hat": r"\widehat",
        r"\bar": r"\overline \widebar \overbar",
        r"\tilde": r"\widetilde",
        r"\ell": "ℓ",
        r"\emptyset": r"\varnothing ∅",
        r"\overset": r"\stackrel",
        r"\operatorname": r"\operatorname*",
        r"\label": r"\tag \tag*",
        r"\eqref": r"\ref \cref \Cref \autoref",
        r"\text": r"""\textrm \textnormal \textup \textit \textsf \texttt \textsc \mbox \hbox \emph
            \intertext \shortintertext""",
        **{f"\\{name}": f"\\var{name}" for name in ("Gamma", "Delta", "Theta", "Lambda", "Pi")},
        **{f"\\{name}": f"\\var{name}" for name in ("Sigma", "Phi", "Psi", "Omega")},
    }
)

RELATIONS = frozenset({"=", ":=", "=:", "<", ">"}) | commands(
    """le ge ne approx equiv propto sim in notin to gets mapsto subset subseteq supset supseteq ll
    gg succ succeq prec preceq perp gtrless lessgtr gtreqless lesseqgtr lesssim gtrsim ni nsim
    nrightarrow rightleftharpoons subsetneq supsetneq nsubseteq lneq gneq nleq ngeq asymp nmid"""
)
IMPLICATIONS = commands("implies iff impliedby")
SIGNS = frozenset({"+", "-", r"\pm", r"\mp"})
JOINS = frozenset({"*", "/"}) | commands("cdot times otimes odot circ bmod circledast oslash")
SET_OPERATIONS = commands("cup cap setminus land lor oplus")
MARKS = commands("infty dots vdots ddots partial nabla top dagger ddagger bullet neg lnot")
OPERATORS = commands(
    "sum prod int iint iiint oint bigcup bigcap bigwedge bigvee bigotimes bigoplus"
)
ACCENTS = commands("hat bar tilde dot ddot dddot check breve mathring")

CLOSERS = {
    "(": ")",
    "[": "]",
    r"\{": r"\}",
    r"\langle": r"\rangle",
    r"\lfloor": r"\rfloor",
    r"\lceil": r"\rceil",
}
CLOSING = frozenset(CLOSERS.values())
BARS = frozenset({"|", r"\|"})

FONTS = by_spelling(
    {
        "bold": r"""\mathbf \boldsymbol \bm \pmb \bold \textbf \mathbfit \symbf \symbfit \vec
            \overrightarrow \underline""",
        "upright": r"\mathrm \operatorname \mathsf \mathtt \mathup",
        "italic": r"\mathit \mathnormal",
        "mathcal": r"\mathcal \mathscr",
        "mathbb": r"\mathbb \Bbb \mathds \mathbbm",
        "mathfrak": r"\mathfrak",
    }
)
FONT_SWITCHES = by_spelling(
    {"bold": r"\bf \boldmath", "upright": r"\rm \sf \tt", "italic": r"\it", "mathcal": r"\cal"}
)

FUNCTIONS = commands(
    """log ln lg exp sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh coth det dim ker
    Pr max min sup inf lim limsup liminf arg gcd deg angle"""
)
# Read as one name when typed with no backslash and no font.
PLAIN_WORDS = listed(
    """log ln exp sin cos tan tanh sinh cosh det sqrt max min argmax argmin const diag rank sign
    sgn erf Var Cov Corr Bias bias RSS TSS ESS SSE SSR SST MSE RMSE MAE AIC BIC ELBO NLL LLR
    SNR loss cost odds mean MSG SSG SSB SSW MSB MSW IQR softmax softplus relu ReLU logit"""
)
PLAIN_CALLS = listed("tr Tr var cov Pr KL vec Bin Exp Beta Bern Gam Dir Cat Unif SE sd")

SPACES = commands(", ; : > thinspace medspace thickspace enspace space") | {"\\ ", "\\\n", "~"}
INVISIBLE = commands(
    """! / displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag
    negthinspace negmedspace allowbreak qed qedhere square blacksquare Box checkmark
    hfill hline strut mathstrut relax protect small large Large normalsize footnotesize tiny
    scriptsize LARGE huge Huge bgroup
    xspace centering noindent $ pounds euro dollar textdollar"""
)
INVISIBLE_WITH_ARGUMENT = commands(
    """phantom hphantom vphantom vspace color hspace hspace* mspace aftergroup require footnote
    marginpar marginnote cline"""
)
SIZES = commands(
    """left right middle mleft mright big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr
    bigm Bigm biggm Biggm"""
)
# Each shows its last argument as it is; the number counts the arguments before that one.
WRAPPERS = {
    **dict.fromkeys(commands("boxed fbox ensuremath smash mathop mathrel mathbin mathord"), 0),
    **dict.fromkeys(commands("mathclap mathllap mathrlap lefteqn shoveleft shoveright Aboxed"), 0),
    **dict.fromkeys(commands("mathopen mathclose mathinner mathpunct"), 0),
    **dict.fromkeys(commands("textcolor colorbox href class style"), 1),
}
ANNOTATIONS = commands("underbrace overbrace underbracket overbracket")
STRIKES = commands("cancel bcancel xcancel sout")

NUMBERED_BY_ROW = frozenset({"align", "alignat", "flalign", "gather", "eqnarray", "IEEEeqnarray"})
DISPLAYS = NUMBERED_BY_ROW | listed(
    """equation displaymath math multline multlined split aligned alignedat gathered subequations
    dmath array system empheq"""
)
WITH_COLUMN_ARGUMENT = frozenset({"array", "alignat", "alignedat", "subarray", "IEEEeqnarray"})
MATRICES = listed("matrix pmatrix bmatrix Bmatrix vmatrix Vmatrix smallmatrix array")
ENCLOSED_MATRICES = listed("pmatrix bmatrix")
CASES = frozenset({"cases", "dcases", "rcases"})

BUILT_IN = frozenset().union(LETTERS, FUNCTIONS, ACCENTS, FONTS, commands("frac binom sqrt text"))
KNOWN = BUILT_IN.union(
    *(SPELLINGS, RELATIONS, IMPLICATIONS, SIGNS, JOINS, SET_OPERATIONS, MARKS, OPERATORS),
    *(CLOSERS, CLOSING, FONT_SWITCHES, SPACES, INVISIBLE, INVISIBLE_WITH_ARGUMENT, SIZES),
    *(WRAPPERS, ANNOTATIONS, STRIKES),
    commands(
        """begin end label eqref over choose mid quad forall exists not mod pmod overset underset
        substack cancelto xrightarrow xRightarrow xlongequal"""
    ),
)

# It opens the text of a unit that a package sets, where it prints as a thin space.
UNIT_MARK = r"\thinspace"

CONDITION_WORDS = listed("if for when where whenever")
CONNECTIVES = listed(
    """and either or where with for if iff when whenever since because as so thus hence then
    therefore by using from such s.t. subject i.e. e.g. i.e otherwise else but which while given
    provided assuming let at on in is are to gives implies under via"""
)

# These are words even when they are set with \mathrm.
JOINING_WORDS = listed("and or for if where when with otherwise else")


def ends_operand(text: str) -> bool:
    return text.isalnum() or text in LETTERS or text in CLOSING or text in ("}", r"\end", "'")


def opens_operand(text: str) -> bool:
    named = text in BUILT_IN or text in CLOSERS or text in ("{", r"\begin", r"\nabla")
    return text.isalnum() or (named and text != r"\text")
