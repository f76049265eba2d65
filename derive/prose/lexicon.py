"""The English that we recognise, as patterns over lower-case prose. Data only.

In a pattern, `@` stands for a formula.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from derive.algebra.assumptions import Trait
from derive.claims import Cue
from derive.latex.vocabulary import listed
from derive.notation.arrays import COLUMN, MATRIX, ROW, SCALAR
from derive.notation.conventions import CHANCE, COUNT, DEFINITE, POSITIVE


def pattern(alternatives: str) -> re.Pattern[str]:
    """Alternatives that start at the start of a word. Line breaks in them are only layout."""
    return re.compile(r"(?<![\w-])(?:" + re.sub(r"\n\s*", "", alternatives) + ")")


@dataclass(frozen=True)
class Sense:
    """What a word says of the symbol that it describes."""

    kind: int = 0
    traits: frozenset[Trait] = frozenset()
    role: str = ""


def _traits(*traits: Trait, kind: int = 0) -> Sense:
    return Sense(kind, frozenset(traits))


def _table(entries: dict[str, Sense], ending: str) -> list[tuple[re.Pattern[str], Sense]]:
    return [(pattern(f"(?:{words}){ending}"), sense) for words, sense in entries.items()]


# These count only as the last word of a phrase: a "probability density" is no probability.
NOUNS = _table(
    {
        "matrix|matrices|hessian|jacobian": Sense(MATRIX),
        "row vector": Sense(ROW),
        "(?<!row )vector|eigenvector": Sense(COLUMN),
        "gradient": Sense(role="gradient"),
        "scalar|(real )?number|real|angle|random variable|eigenvalue": Sense(SCALAR),
        "(?<!-)(covariance|scatter|dispersion)( matrix| matrices| structure)?": Sense(
            0, DEFINITE, "spread"
        ),
        "(correlation|precision|gram|variance-covariance) (matrix|matrices|structure)": Sense(
            MATRIX, DEFINITE
        ),
        "variance( parameter)?": Sense(0, POSITIVE | DEFINITE, "spread"),
        "precision( parameter)?": Sense(0, POSITIVE | DEFINITE),
        "standard (deviation|error)": Sense(SCALAR, POSITIVE, "spread"),
        "(?<!log )(?<!log-)prior( probability| probabilities)?": Sense(0, CHANCE, "prior"),
        "(?<!log )(?<!log-)(probability|probabilities|prevalence|proportion|fraction)": Sense(
            0, CHANCE
        ),
        "mixing (weight|coefficient)|responsibility|responsibilities": Sense(0, CHANCE),
        "mean( vector)?|centre|center|centroid": Sense(role="mean"),
        "(learning|decay) rate|step size|temperature|bandwidth|tolerance|radius": Sense(
            SCALAR, POSITIVE
        ),
        "(rate|scale|shape|concentration|regulari[sz]ation) (parameter|strength)": Sense(
            0, POSITIVE
        ),
        "degrees of freedom": Sense(SCALAR, POSITIVE),
        "sample size|dimension|dimensionality|natural number": Sense(SCALAR, COUNT),
        "integer": _traits(Trait.INTEGER, kind=SCALAR),
        "class|index|indices|component|cluster|iteration": Sense(role="index"),
        "function|mapping|map|kernel|sigmoid": Sense(role="function"),
        "normali[sz](er|ing constant|ation constant)|partition function": Sense(role="normaliser"),
        "identity( matrix)?": Sense(MATRIX, role="identity"),
        "design matrix": Sense(MATRIX, role="constant"),
        "unit vector": _traits(Trait.ORTHONORMAL),
        "(orthogonal|rotation|permutation) (matrix|matrices)": _traits(
            Trait.ORTHONORMAL, Trait.INVERTIBLE
        ),
        "projection( matrix)?|projector|hat matrix": _traits(Trait.IDEMPOTENT),
        "noise( term| vector)?|estimator|statistic|sample (mean|variance)": _traits(Trait.RANDOM),
        "indicator( variable)?": _traits(Trait.BINARY),
    },
    "s?$",
)
ADJECTIVES = _table(
    {
        "positive[ -]definite|spd": _traits(Trait.POSITIVE_DEFINITE, kind=MATRIX),
        "symmetric|(positive |non-?negative )?semi-? ?definite|psd": _traits(Trait.SYMMETRIC),
        "positive(?![ -](semi|defin|rate|class))": _traits(Trait.POSITIVE),
        "non-?negative(?! (semi|defin))": _traits(Trait.NONNEGATIVE),
        "negative(?![ -](semi|defin|log|rate|class|gradient))": _traits(Trait.NEGATIVE),
        "non-?zero": _traits(Trait.NONZERO),
        "invertible|non-?singular": _traits(Trait.INVERTIBLE),
        "diagonal(?! (entr|elem))": _traits(Trait.DIAGONAL),
        "orthonormal|orthogonal$": _traits(Trait.ORTHONORMAL),
        "idempotent": _traits(Trait.IDEMPOTENT),
        "binary": _traits(Trait.BINARY),
        "random|i\\.?i\\.?d|distributed|drawn|sampled|poisson$|binomial$": _traits(Trait.RANDOM),
        "independent$|independent(?= (and|random|normal|sample|observation|draw))": _traits(
            Trait.RANDOM
        ),
        "constants?|fixed|deterministic|non-?random|known": Sense(role="constant"),
        "(any|arbitrary|every|all) reals?|any sign|either sign": _traits(Trait.REAL),
        "^(three |non-?zero )?(reals?|real numbers?)$": _traits(Trait.REAL),
        "square(?! root)": Sense(role="square"),
    },
    r"\b",
)
# Properties that change what is true, and that we have no way to state.
UNREAD_PROPERTIES = pattern(
    r"""uncorrelated|(mean-)?cente?red\b(?! (at|on|a?round) (@|its|their))|zero[ -]mean|mean zero
    |unit (variance|length|norm)|(length|norm) (one|1)\b|whitened
    |standardi[sz]ed(?! moment)|normali[sz]ed|sums? (up )?to (one|1|zero|0)|add up to|triangular
    |singular\b|skew-|anti-?symmetric|commut(e|ing)|eigen|orthogonal(?! matri)|perpendicular
    |stationary(?! point)
    |one-hot|mutually exclusive|disjoint|unbiased(?! sample)|rank[ -](one|1)
    |negative[ -](semi|defin)|negligible|isotropic|spherical"""
)
EIGENDECOMPOSITION = pattern(r"eigen-? ?(value )?decomp|spectral (theorem|decomp)|diagonali[sz]")
SINGULAR_VALUES = pattern(r"svd\b|singular[ -]value")
# These speak of one role only.
PROPERTY_ROLES = {
    "spread": pattern("isotropic|spherical|unit variance"),
    "mean": pattern("zero[ -]mean|mean zero|cente?red (at|on) (zero|the origin)"),
}
# How a boundary lies is a result, and ties no symbols.
DESCRIBES_SURFACE = pattern(
    r"(boundar|(hyper)?plane|line\b|surface|bisector).*(orthogonal|perpendicular)|perpendicular bis"
)
# A condition in words matters only if it narrows the values that symbols can take.
NARROWS = pattern(
    r"""equal|same\b|identical|coincide|zero|null\b|one\b|unit|vanish|balanced|uniform|constant
    |small|large|big\b|great|less\b|exceed|close\b|near|far\b|dominat|tends?\b|grows|limit
    |positive|negative|sign\b|even\b|odd\b|integer|divisible|multiple|proportional|parallel
    |twice\b(?! (cont|diff))|half|times\b|symmetr|diagonal|identity|invertible|rank|linear
    |independen|correlat|conve[rx]|concave|monoton|bounded|optim|m(ax|in)im|correct|true\b
    |no\b|not\b|only (one|a single)|single|both|common|shared?\b|tied|pooled|\d(?![\d.]*\\?%)
    |@ (is|are|be|has|have|lies?|belongs?|holds?|satisf|follows?|takes?)"""
)
CASE_TITLES = pattern(
    r"case\b|equal|same\b|shared|common|identical|special|spherical|isotropic|diagonal"
)
GENERALISES = re.compile(
    r"(?:now,? |but )?(?:in general|in the general case|more generally|for (?:a |an )?"
    r"(?:general|arbitrary|unequal|any other))\b"
)
_ROLES = r"((co)?variances?|priors?|means?|standard deviations?|spreads?)( matri\w+)?"
RELAXES = pattern(
    rf"""(drop|relax|lift|remov|abandon)\w*( \w+){{0,4}}[ ](assumption|restriction|constraint)
    |(its|their) own[ ]{_ROLES}|(unequal|different|distinct|separate|class-specific)[ ]
    (co)?variance
    |(co)?variances?( matri\w+)?[ ](to |may |can |now )?(differ\b|(are|be) (different|unequal))
    |no longer (assum|equal|the same|shared)"""
)
IN_PASSING = pattern(r"would|could|unlike|whereas|contrast|later|next (lecture|section|week)|not\b")
# What follows these is mentioned, and not supposed.
NOT_SUPPOSED = re.compile(
    r"\b((not|n't|never|no longer|without) (need to )?(assum|suppos|requir)\w*( that)?( the)?"
    r"|(unlike|in contrast to|instead of|rather than)\b[^;]{0,30}(assum|requir)\w*( that)?"
    r"|(drop|relax|lift|remov|abandon)\w* (the|our|this) (assumption (of|that)( the)?)?)\s*(an? )?$"
)
RESTRICTING_TITLES = pattern(
    "uncorrelated|independent features|diagonal|ortho(normal|gonal)|zero[ -]mean|centred|centered"
)
NEGATION = pattern(r"not\b|non-(?!neg|zero|sing|rand)|never|neither|no longer|n't")

ARTICLES = listed("a an the any some each every all its their our one two this these")
PREPOSITIONS = listed("of in on from to between over by with for at under into than")
COPULAS = listed("is are be denote denotes represent represents being remain remains")
BREAKS = listed(
    """let where if when then that which whose has have had and or but so as since because while
    take consider given suppose assume define write using use satisfy satisfies gives we it
    there following follows such , ; : = @"""
)
SIZE_WORDS = frozenset({"length", "size", "dimension", "dimensions", "shape", "order"})

CUES = {
    Cue.DEFINES: pattern(
        r"""let\b(?! us|'s)|defin(e|es|ed|ing)\b|denot|writ(e|ing) @|take @|put(ting)? @|call(ed)?\b
        |introduc|abbreviat|shorthand|set(ting)? @(?! (equal )?to)|choos(e|ing) @|substitut\w+ @"""
    ),
    Cue.PREMISE: pattern(
        r"""suppos|assum|(set|sets|setting|put|equat\w+)\b.{0,60}\b(zero|0|equal)\b|set\w* @ to @
        |equat(e|ing)\b
        |solv(e|es|ing)\b|solutions? (of|to)|(?<!taking the )(?<!square )roots? of|vanish
        |boundar(y|ies)|threshold|ties?\b|tied
        |we (need|want|require|seek|look for|demand)|must\b|if\b|iff\b|when(ever)?\b|provided
        |condition\b
        |satisf|constraint|subject to|hypothes|at the (maximum|minimum|optimum|mode)|stationary
        |critical point|decide|classif(y|ied)\b|assign|decision (rule|surface|region)|is zero
        |agree\b
        |points?\b.{0,20}\b(where|at which)|first-order|normal equations
        |common (mistake|error|slip)|mistake (is|would be) to|tempt\w+ to|not true that|wrongly
        |incorrectly|to be safe|suffices to
        |update (rule|step|equation)|intersect|cross\b"""
    ),
    Cue.CONSEQUENCE: pattern(
        r"""so\b|hence|thus|therefore|consequently|equivalent|it follows|that is\b|i\.e|implies|⇒
        |divid(e|ing)|multipl(y|ying)(?! out)|both sides|rearrang
        |tak(e|ing) (the )?(natural )?(log|root|square)
        |cancel|solving|clear(ing)?\b|collect|gives|giving|yield|leads? to|becomes|reduces
        |we (get|obtain|find)
        |exponentiat|squaring|subtract|isolat|mov(e|ing)\b|quadratic formula|in other words
        |which means"""
    ),
    Cue.UNIVERSAL: pattern(
        r"""for (any|all|every)\b(?! @ *$)|expand|expansion|simplif|identity\b(?! matri)
        |multipl\w+ out|always
        |rewrit|complet\w+ the square|factor(ing|i[sz]\w+)\b
        |(^|then |and |we )factor\b|can (also )?be written
        |in general\b"""
    ),
    Cue.NEW_CASE: pattern(
        r"""now\b|instead|case\b|next\b|otherwise|alternatively|another|this time|example|part\b
        |in this section|new\b|similarly|again\b|conversely
        |(add|includ)ing an? (\w+ )?(penalty|prior|ridge)
        |smoothing|regulari[sz](ing|ation)\b|correction\b|shrink(ing|age)|modify|adjust
        |(for|at|in) the (second|third|other)\b(?! (term|factor|sum|integral|step|row|line|part))
        |(equivalent\w*|same as)\W+(to |we )?m(in|ax)imi[sz]"""
    ),
    Cue.UNREAD_CONDITION: pattern(
        r"""(discard|ignor|reject|exclud|rul)\w+( \w+){1,3} (solution|root)
        |(non-?trivial|non-?zero|positive|negative|larger|smaller|relevant) (solution|root)
        |treat\w* (\w+ |@ ){1,2}as (a )?(constant|fixed)|hold\w* @ (fixed|constant)
        |ignor\w+ (its|the) dependence"""
    ),
    Cue.DISOWNED: pattern(
        r"""((false|wrong|incorrect|not the case) (that|to (write|say|claim|conclude))
        |(often|sometimes|mistakenly) (write|think|believe) that|(do not|don't|never) write
        |(do not|don't) have|the (contradiction|absurdity))[ :]*@?$"""
    ),
    Cue.OTHER_ARITHMETIC: pattern(
        r"""modulo\b(?! (an? )?(additive |irrelevant )?(const|term))|mod (\d|@)|modular arith
        |in (binary|octal|hex\w*)(?= ?(,|:|@|$|arith|notation))|(integer|floor) division
        |boolean (algebra|arith)|(finite|galois) field|floating[ -]point (arith|add)"""
    ),
    Cue.STATIONARY: pattern(
        r"""differentiat|derivative|gradient|m(ax|in)imi[sz]|first-order|score equation|stationary
        |critical point|at the (maximum|minimum|optimum|mode)"""
    ),
    Cue.OUTSIDE_FACT: pattern(
        r"""(theorem|lemma|corollary|proposition)\b(?! *:|\W*$)
        |(?!bayes)\w+['’]s? (inequality|identity|formula|law|rule)
        |known\b(?! (varia|covar|mean|design))|recall|table\b|lecture|textbook
        |shown (that|in|elsewhere)
        |appendix|chapter|standard result|according to|law of|earlier|previous"""
    ),
}
DISOWNS_THE_LAST = re.compile(
    r"\W*(but |and )?((which|this|that) )?((is|would be) (clearly |of course |simply )?"
    r"(wrong|false|incorrect|absurd|impossible|not true|a mistake)\b|(is )?(a )?contradiction)"
)
WHERE = pattern(r"where\b|with\b|in which|here\b")
QUALIFIES = pattern(
    r"for\b|if\b|when|provided|unless|as long as|subject to|s\.t|such that|as\b|given"
)
DROPS_CONSTANTS = pattern(
    r"""drop(?!\w*( \w+){1,4}[ ](assumption|restriction))
    |ignor|omit|discard|neglect|disregard|le(ave|aving|ft) out|absorb
    |remov\w+ (the )?(term|const)
    |up to (an? )?(additive |irrelevant )?(const|term)
    |(do|does|did)( not|n't) (depend|involve|affect|matter)
    |independent of (the class|@)
    |((term|factor|constant|part|piece|summand|normali[sz]|determinant|denominator|evidence)[^;]*
    |(^|since |because |as |but |that )@ (is|are) (the )?)
    (same for|common to|shared by) (all|every|each|both)
    |class-independent|equivalent (score|discriminant)|get\w* rid of|irrelevant
    |plays? no (role|part)
    |(not|n't) (change|move|alter) (the|its) (m(ax|in)imi[sz]er|optim|arg|solution)
    |(keep|retain)\w* only|(has|have) no (effect|influence|bearing) on|makes? no difference
    |(neither\b[^.;]*|not |n't |cannot )(change|var[yi]|differ)\w*( \w+){0,2}[ ]
    (class|group|winner)"""
)
THEOREM = re.compile(r"\W*(theorem|lemma|proposition|corollary|claim)\b[^:.]{0,60}([:.]|$)")
PROOF = re.compile(r"\W*(proof|solution|derivation)\b")
GOAL = pattern(r"(show|prove|verify|check|claim)\w* that|whether")
CONDITION = pattern(
    r"""if\b(?! and only)|when\b|whenever|suppos(e|ing)\b|assum(e|ing|ptions?)\b(?! this)
    |assumed (to|that)|provided|in the (special |simple )?case
    |(?<!is a )(?<!follows a )(?<!simply a )special case|for the case|case \w+ ?[:(]
    |under the (assumption|condition|null|hypothesis)"""
)
PROCEDURE = re.compile(
    r" ?(that )?(we|you|one)\b(?! (also |further |now )?(assum|suppos|restrict|impos|have|know))"
)
LOCAL_CONDITION = pattern(r"if\b|when|provided|case\b|for the moment|for now")
ENDS_CASE = pattern(
    r"otherwise|in general|general case|now\b|instead|for (any|arbitrary)|return|back to"
)
CHANGES_DIMENSION = pattern(
    r"""univariate|multivariate|(one|two|single|several|higher|many|multi|[123]|@)[ -]*dimension
    |[1-3]-?d\b
    |(scalar|vector|matrix|general) (case|form|notation|version)|single (feature|variable)"""
)
WEAKER_INDEPENDENCE = pattern(
    r"""conditionally|(linearly|pairwise) independent|independent ?,? (given|conditional)
    |^(given|conditional on|conditioned on) @ ?,"""
)
INDEPENDENCE = pattern(
    r"independent(ly)?\b(?! (of (the class|@ *$)|variable))|i\.?i\.?d|random sample"
)
DEPENDENCE = pattern(
    r"""correlated|dependent\b(?! (variable|on\b))|(not|no longer)( \w+){0,3} independent
    |without( \w+)? independence|drop\w*( \w+){0,3} independence|general case|^in general"""
)

_SAME = r"(?<!not )(?<!not the )(?<!un)(equal|same|common|shared|identical|one)"
EQUAL_ROLES = {
    role: pattern(
        rf"""{_SAME}[ -](class |prior )?({nouns})
        |({nouns})\w*( \w+)?( @( and @)?)? (are|is|be|being) (all |the )*{_SAME}
        |({nouns})\w* coincide{extra}"""
    )
    for role, nouns, extra in (
        ("spread", "variance|covariance|standard deviation|spread", "|homosc[ek]dastic"),
        ("prior", "prior", "|equally (likely|probable|common)|equiprobable|uniform prior"),
        ("mean", "mean|centre|center", ""),
    )
}
# "Where the classes are equally likely" speaks of posteriors, not priors.
AT_A_POINT = pattern(r"(where|at which|boundary|points?|threshold|posterior)\b.*equally")
STANDING = pattern(r"share|ha(ve|s)\b|assum|suppos|let\b|throughout|all\b|both\b")
_LISTED = "@(?:(?: ?,| and| ?, and) @){0,5}"
_MOMENT = "(?:mean|expectation|expected value|(?:co)?variance|standard deviation)"
_ONE_EACH = f"{_MOMENT}s {_LISTED}"
_ONE_FOR_ALL = rf"{_MOMENT}(?: matrix| vector)? (?:@|zero|0\b(?!\.\d))|zero mean"
MOMENT = pattern(f"(?P<each>{_ONE_EACH})|{_ONE_FOR_ALL}")
HAS_MOMENTS = pattern(
    rf"""(?P<subjects>{_LISTED})[ ]
    (?=(is|are|be|has|have)\b)[^@]{{0,60}}?\b(with|has|have|having)[ ]
    (?P<moments>(((a|the|common|finite|same|known)[ ]){{0,2}}
    ({_ONE_EACH}|{_ONE_FOR_ALL})( ?,? and | ?, )?)+)"""
)
DEPENDS_ON = pattern(
    rf"""(?P<subjects>{_LISTED})([ ](is|are|be)[ ](\w+[ ]){{0,3}}functions?[ ]of
    |(([ ](is|are|be)[ ][^@]{{0,50}}?)?[ ]?,?[ ](which|that|and))?[ ](\w+[ ])?depends?[ ]on)
    [ ](both[ ])?(the[ ]\w+[ ])?(?P<variables>{_LISTED})"""
)
CONDITIONAL_MOMENT = re.compile(r" ?(given|conditional|under|in|when|if|at|within|only)\b")
CONCLUDES = pattern(
    r"(then|so|hence|thus|therefore|consequently)\b|(follows|shows?|prove|see|find|claim) that"
)
NORMAL_LAW = re.compile(
    r"(normal|gaussian)\b[^@]{0,40}mean (@|zero|0),? and (co)?variance (matrix )?@"
)
