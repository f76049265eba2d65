"""What readers of statistics and machine learning take notation to mean. Data only."""

from __future__ import annotations

from derive.maths.algebra.assumptions import Trait
from derive.maths.algebra.functions import BY_SPELLING
from derive.text.latex.vocabulary import by_spelling, commands, listed

INDEX_LETTERS = frozenset("ijkl") | commands("ell")
PAIRED_LABELS = {"l": "r"}
# These are indices on a letter that also takes another index.
CLASS_LETTERS = frozenset("cdgmnrsty")
FUNCTION_LETTERS = frozenset("fghFG") | commands("phi varphi psi ell")
RANDOM_LETTERS = frozenset("XYZUVWxyz") | commands("epsilon varepsilon xi")
MATRIX_LETTERS = commands("Sigma Lambda Omega")
# When a product must hold a vector and the page does not say where, these are not it.
COEFFICIENT_LETTERS = frozenset("cknt") | commands("alpha gamma eta kappa lambda rho sigma tau pi")
# What is differentiated: beside its variable, as in (xy)', and with none, as in (au + bv)'.
DEPENDENT_LETTERS = frozenset("fuy")
VARYING_LETTERS = frozenset("fghuvw")
# What changes with time where nothing else would, as in d(r cos θ)/dt.
MOVING_LETTERS = frozenset("fuvwxyz") | commands("theta phi varphi")
# What a prime passes over, as the a and b of (au + bv)'.
CONSTANT_LETTERS = COEFFICIENT_LETTERS | frozenset("abmABCK") | commands("beta mu omega")
VECTOR_LETTERS = frozenset("xyzwuvbm") | commands("mu beta theta")
PARAMETER_LETTERS = commands("mu Sigma")
DIMENSION_LETTERS = frozenset("dDnNpkKmM")
# s_{xy} is s_{yx}.
SYMMETRIC_IN_SUBSCRIPTS = frozenset("sr") | commands("rho sigma")
SUPERSCRIPT_NAMES = listed("new old opt true ML MAP MLE OLS LS")
# A solution for θ may be written θ̂, θ* or θ_ML. Each is a start of a name, with %s for the θ.
ESTIMATE_FORMS = (r"\hat{%s}", r"\tilde{%s}", r"\widehat{%s}", "%s^*", "%s^{*}", r"%s_{\mathrm{")
# In p(a | b) these are parameters, as Greek letters are; other Latin letters are data.
LATIN_PARAMETERS = frozenset("w")
UNIT_VECTORS = {
    rf"\hat{{{letter}}}": axis
    for axis, letters in enumerate((("i", r"\imath"), ("j", r"\jmath"), ("k",)))
    for letter in letters
}
SPEAKS_OF_COMPLEX_NUMBERS = (
    "imaginary|characteristic f|fourier|phasor|impedance|euler's formula"
    "|complex[ -](number|plane|conj|exp|root|eigen|valued)"
)
# Letters side by side that make one name, on a page that has these words.
ABBREVIATIONS = {
    "df": "degrees of freedom",
    "SE": "standard error",
    "SD": "standard deviation",
    "ME": "margin of error",
    "BF": "bayes factor",
    "LR": "likelihood ratio",
}
INVERSE_LAPLACE = r"\mathcal{L}^{-1}"
ORDERS_OF_GROWTH = frozenset({"O", "o", r"\mathcal{O}", r"\mathrm{O}"})
CONVOLVES = "convolution|convolv"
CONSTANT_WORDS = frozenset({"const", "constant", "constants", "cst", "cte"})

POSITIVE = frozenset({Trait.POSITIVE})
CHANCE = frozenset({Trait.PROBABILITY})
COUNT = frozenset({Trait.POSITIVE, Trait.INTEGER})
DEFINITE = frozenset({Trait.POSITIVE_DEFINITE})

# By letter, unless two different subscripts make it an off-diagonal entry or block.
SCALAR_TRAITS = {r"\sigma": POSITIVE, r"\pi": CHANCE}
MATRIX_TRAITS = {r"\Sigma": DEFINITE, r"\Lambda": DEFINITE}
# The letters that play a role when the prose gives it to no symbol.
ROLE_LETTERS = {"spread": (r"\sigma", r"\Sigma"), "prior": (r"\pi",), "mean": (r"\mu",)}
LIKELY_LETTERS = {
    "spread": frozenset("svSC") | commands("tau"),
    "prior": frozenset("pq") | commands("alpha"),
    "mean": frozenset("ab"),
}

FUNCTIONS = {
    **BY_SPELLING,
    **by_spelling({"trace": "tr trace", "real_part": "re", "imaginary_part": "im"}),
    **{name: name for name in listed("det vec diag softmax")},
}
OPTIMA = by_spelling({"max": "max sup", "min": "min inf", "argmax": "argmax", "argmin": "argmin"})

MOMENTS = by_spelling(
    {
        "mean": r"E \mathbb{E} \mathcal{E} \mathrm{Ex}",
        "variance": r"\mathrm{Var} \mathrm{var} \mathbb{V} \mathrm{Cov} \mathrm{cov}",
    }
)
PROBABILITIES = by_spelling(
    {"p": r"p P \mathbb{P} \mathrm{Pr} \mathrm{Prob} \mathrm{pr}", "q": "q"}
)
# In a claim with primes and none of these signs, p, q and P of such variables are coefficients.
SIGNS_OF_CHANCE = listed("E | log ln") | commands("sum int")
COEFFICIENT_FUNCTIONS, VARIABLES_OF_AN_ODE = frozenset("pqP"), frozenset("xt")
# By letter and number of arguments, on a page that has Γ or speaks of it.
GAMMA_FAMILY = {("B", 2): "beta", (r"\psi", 1): "digamma"}
SPEAKS_OF_GAMMA = "gamma|beta|dirichlet|wishart"
# In a claim, words are not enough for these.
ONLY_BESIDE_GAMMA = commands("psi")
INDICATORS = frozenset({"I", "1", r"\mathbb{I}", r"\chi"})

FAMILIES = by_spelling(
    {
        "normal": r"N \mathcal{N} \mathrm{Normal} \mathrm{Gaussian} \mathrm{Norm} \mathrm{MVN}",
        "lognormal": r"\mathrm{LogNormal} \mathrm{Lognormal} \mathcal{LN}",
        "gamma": r"\mathrm{Gam} \mathrm{Gamma} \mathrm{Ga}",
        "beta": r"\mathrm{Bet} \mathrm{Beta} \mathrm{Be}",
        "exponential": r"\mathrm{Exp} \mathrm{Exponential} \mathrm{Expo}",
        "binomial": r"\mathrm{Bin} \mathrm{Binom} \mathrm{Binomial}",
        "bernoulli": r"\mathrm{Bern} \mathrm{Ber} \mathrm{Bernoulli}",
        "poisson": r"\mathrm{Poiss} \mathrm{Pois} \mathrm{Poi} \mathrm{Po} \mathrm{Poisson}",
        "uniform": r"\mathcal{U} \mathrm{Unif} \mathrm{Uniform}",
        "dirichlet": r"\mathrm{Dir} \mathrm{Dirichlet}",
        "multinomial": r"\mathrm{Mult} \mathrm{Multi} \mathrm{Multinomial}",
        "categorical": r"\mathrm{Cat} \mathrm{Categorical}",
        "laplace": r"\mathrm{Laplace} \mathrm{Lap}",
        "geometric": r"\mathrm{Geom} \mathrm{Geometric}",
        "cauchy": r"\mathrm{Cauchy}",
        "inverse_gamma": r"\mathrm{InvGamma} \mathrm{IG} \mathrm{Inv-Gamma}",
        "MN": r"\mathcal{MN}",
    }
)
# These name a distribution only after `\sim`.
FAMILIES_AFTER_TILDE = {
    "U": "uniform",
    "B": "binomial",
    "t": "student",
    "F": "f",
    r"\Gamma": "gamma",
    r"\chi": "chi2",
}

SPEAKS_OF_OPERATORS = r"commutator|ladder operator|quantum (mech|state|system)|wave ?function"
SPEAKS_OF_CONJUGATES = r"complex conj|hermitian"
SPEAKS_OF_CROSS_PRODUCTS = r"(cross|triple|vector) product|angular (velocity|momentum)"
SPEAKS_OF_TENSORS = r"tensor|\bmetric|covariant|relativi|lorentz|spacetime|field theor"
TENSOR_INDICES = commands("mu nu rho sigma alpha beta gamma delta lambda kappa")
MECHANICS = r"kinetic|hamiltonian|lagrangian mech|angular momentum|\bparticle"
SPEAKS_OF_PARTIALS = r"partial (deriv|diff)|partials|critical point|tangent plane"
SPEAKS_OF_GROWTH = r"asymptotic|running time|recurrence|complexity"
# These alone commute with an operator.
COMMUTING_LETTERS = (COEFFICIENT_LETTERS - commands("rho sigma") - {"t"}) | {
    *commands("beta hbar omega"),
    *"im",
}
# Functions whose values are numbers, and whose laws are not modelled.
UNMODELLED_FUNCTIONS = listed("angle arg deg limsup liminf")
BOUNDS_OF_GROWTH = commands("Theta Omega omega")
MEASURES = frozenset("PQFGHm") | commands("mu nu lambda Lambda Pi pi")
# Upright letters and words that may follow a number, and are neither units nor labels.
NO_UNITS = listed("d D e i j I E P Var Cov sd SE SD") | FUNCTIONS.keys() - {"sec"}
