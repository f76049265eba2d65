"""What the entries on physics, processes and school algebra should come to.

Each is worked out from a balance, an integral or a sum where it follows from one. The basic laws
follow from nothing, and are only written a second time in another way.
"""

import numpy as np
from scipy import integrate, optimize, special, stats

TERMS = np.arange(20_000)


def integral(function, low, high):
    return integrate.quad(function, low, high, epsabs=0)[0]


def root(function):
    """The positive one."""
    return optimize.brentq(function, 1e-12, 1e12, xtol=1e-14, maxiter=500)


def attraction(r, G=1, M=1, m=1, m_1=1, m_2=1):
    """The flux of the field through a sphere is 4πGM."""
    return m * m_2 * 4 * np.pi * G * M * m_1 / (4 * np.pi * r**2)


def binding(r, **masses):
    return integral(lambda s: attraction(s, **masses), r, np.inf)


def escape(r, G, M):
    return root(lambda v: v**2 / 2 - binding(r, G=G, M=M))


def year(a, mu):
    return 2 * np.pi / root(lambda omega: omega**2 * a - attraction(a, M=mu))


def pole(mass, friction, stiffness):
    return max(np.roots([mass, friction, stiffness]), key=np.imag)


def frequency(mass, stiffness):
    return pole(mass, 0, stiffness).imag


def damped(zeta, omega=1):
    return pole(1, 2 * zeta * omega, omega**2)


def work(stiffness, amount):
    return integral(lambda x: stiffness * x, 0, amount)


def energy(p, m, c):
    return m * c**2 * np.cosh(np.arcsinh(p / (m * c)))


def occupation(E, mu, k, T, most):
    counts = TERMS[: most + 1]
    return special.softmax(-counts * (E - mu) / (k * T)) @ counts


def radiance(h, nu, c, k, T):
    return 2 * (nu / c) ** 2 * h * nu * occupation(h * nu, 0, k, T, len(TERMS))


def in_a_box(n, hbar, m, L):
    return (2 * np.pi * hbar / (2 * L / n)) ** 2 / (2 * m)


def moving(weights, lag=0):
    """The autocovariance of a moving average of unit shocks."""
    weights = np.asarray(weights)
    return weights[: len(weights) - lag] @ weights[lag:]


def queue(rho):
    return stats.geom(1 - rho, loc=-1)


def information(signal, noise):
    return stats.norm(0, (signal + noise) ** 0.5).entropy() - stats.norm(0, noise**0.5).entropy()


def moneyness(S, K, r, sigma, T, t, sign):
    spread = sigma * (T - t) ** 0.5
    return np.log(S * np.exp(r * (T - t)) / K) / spread + sign * spread / 2


APPLIED = {
    "gravity.force": attraction,
    "gravity.potential-energy": lambda r, **masses: -binding(r, **masses),
    "gravity.escape-speed": (escape, lambda R, G, M: escape(R, G, M)),
    "gravity.schwarzschild-radius": lambda G, M, c: root(lambda r: c**2 / 2 - G * M / r),
    "orbit.period": (year, lambda a, G, M: year(a, G * M)),
    "orbit.vis-viva": lambda mu, r, a: root(lambda v: v**2 / 2 - mu / r + mu / (2 * a)),
    "oscillator.frequency": lambda k, m: frequency(m, k),
    "oscillator.period": lambda k, m: 2 * np.pi / frequency(m, k),
    "oscillator.pendulum": (
        lambda L, g: 2 * np.pi / frequency(L, g),
        lambda l, g: 2 * np.pi / frequency(l, g),  # noqa: E741
    ),
    "oscillator.resonant-circuit": lambda L, C: frequency(L, 1 / C),
    "second-order-system.damped-frequency": lambda zeta, omega: damped(zeta, omega).imag,
    "second-order-system.damping-ratio": lambda c, k, m: (
        -np.roots([m, c, k]).mean().real / frequency(m, k)
    ),
    "second-order-system.peak-time": lambda zeta, omega: np.pi / damped(zeta, omega).imag,
    "second-order-system.overshoot": lambda zeta: abs(
        np.exp(damped(zeta) * np.pi / damped(zeta).imag)
    ),
    "mechanics.centripetal-acceleration": (
        lambda omega, r: abs((1j * omega) ** 2 * r),
        lambda v, r: abs((1j * v / r) ** 2 * r),
    ),
    "mechanics.centripetal-force": (
        lambda m, omega, r: m * abs((1j * omega) ** 2 * r),
        lambda m, v, r: m * abs((1j * v / r) ** 2 * r),
    ),
    "mechanics.spring-energy": lambda k, x: work(k, x),
    "mechanics.rotational-energy": lambda I, omega: work(I, omega),  # noqa: E741
    "mechanics.reduced-mass": lambda m_1, m_2: stats.hmean([m_1, m_2]) / 2,
    "mechanics.drag": lambda C, rho, A, v: C * A * work(rho, v),
    "mechanics.range": lambda v, theta, g: (
        v * np.cos(theta) * np.roots([-g / 2, v * np.sin(theta)])
    ),
    "relativity.lorentz-factor": (
        lambda beta: np.cosh(np.arctanh(beta)),
        lambda v, c: np.cosh(np.arctanh(v / c)),
    ),
    "relativity.energy": energy,
    "relativity.squared-energy": lambda p, m, c: energy(p, m, c) ** 2,
    "electricity.coulomb": (
        lambda q_1, q_2, epsilon, r: q_2 * (q_1 / epsilon) / (4 * np.pi * r**2),
        lambda q_1, q_2, k, r: attraction(r, k, q_1, q_2),
    ),
    "electricity.capacitor-energy": (lambda C, V: work(C, V), lambda C, Q: work(1 / C, Q)),
    "electricity.inductor-energy": lambda L, I: work(L, I),  # noqa: E741
    "electricity.parallel-resistors": lambda R_1, R_2: root(lambda v: v / R_1 + v / R_2 - 1),
    "thermal.ideal-gas": (
        lambda n, R, T, V: root(lambda p: p * V - n * R * T),
        lambda N, k, T, V: root(lambda p: p * V - N * k * T),
    ),
    "thermal.rms-speed": lambda k, T, m: stats.maxwell(scale=(k * T / m) ** 0.5).moment(2) ** 0.5,
    "thermal.luminosity": lambda R, sigma, T: (
        sigma * T**4 * integral(lambda angle: 2 * np.pi * R**2 * np.sin(angle), 0, np.pi)
    ),
    "thermal.fermi-dirac": lambda E, mu, k, T: occupation(E, mu, k, T, 1),
    "thermal.bose-einstein": lambda E, mu, k, T: occupation(E, mu, k, T, len(TERMS)),
    "thermal.planck": (
        radiance,
        lambda h, lam, c, k, T: radiance(h, c / lam, c, k, T) * c / lam**2,
    ),
    "quantum.photon-energy": lambda h, c, lam: h * root(lambda nu: nu * lam - c),
    "quantum.oscillator-levels": lambda hbar, omega, n: hbar * omega * (2 * n + 1) / 2,
    "quantum.levels-in-a-box": (
        in_a_box,
        lambda n, h, m, L: in_a_box(n, h / (2 * np.pi), m, L),
    ),
    "optics.malus": lambda I, theta: (I**0.5 * np.exp(1j * theta)).real ** 2,  # noqa: E741
    "rates.half-life": lambda lam: stats.expon(scale=1 / lam).median(),
    "rates.arrhenius": lambda A, E, R, T: A * stats.expon(scale=R * T).sf(E),
    "rates.michaelis-menten": lambda V, S, K: V * root(lambda bound: (1 - bound) * S - K * bound),
    "autoregression.variance": lambda sigma, phi: moving(sigma * phi**TERMS),
    "autoregression.autocovariance": lambda sigma, phi, h: moving(sigma * phi**TERMS, int(h)),
    "moving-average.variance": lambda sigma, theta: moving([sigma, sigma * theta]),
    "moving-average.autocorrelation": (
        lambda theta: moving([1, theta], 1) / moving([1, theta]),
        lambda theta: moving([1, -theta], 1) / moving([1, -theta]),
    ),
    "queue.length": (lambda rho: queue(rho).mean(), lambda lam, mu: queue(lam / mu).mean()),
    "queue.waiting": lambda rho: queue(rho).mean() - queue(rho).sf(0),
    "queue.time": lambda lam, mu: queue(lam / mu).mean() / lam,
    "gaussian-channel": (
        lambda P, N: information(P, N),
        lambda P, N: information(P, N) / np.log(2),
        lambda P, sigma: information(P, sigma**2),
    ),
    "annuity": lambda C, r, n: np.sum(C / (1 + r) ** np.arange(1, n + 1)),
    "black-scholes.d1": lambda S, K, r, sigma, T, t=0: moneyness(S, K, r, sigma, T, t, 1),
    "black-scholes.d2": lambda S, K, r, sigma, T, t=0: moneyness(S, K, r, sigma, T, t, -1),
    "surface-area.sphere": lambda r: integral(lambda a: 2 * np.pi * r**2 * np.sin(a), 0, np.pi),
    "triangle.cosine-rule": lambda a, b, C: abs(a - b * np.exp(1j * C)) ** 2,
    "triangle.heron": lambda s, a, b, c: (s * np.polyval(np.poly([a, b, c]), s)) ** 0.5,
    "progression.arithmetic-term": (
        lambda a, n, d: a + sum([d] * int(n - 1)),
        lambda a, n, d: a + sum([d] * int(n)),
    ),
    "progression.arithmetic-sum": lambda a, n, d: np.sum(a + d * np.arange(n)),
    "progression.geometric-sum": (
        lambda a, n, r: np.sum(a * r ** np.arange(n)),
        lambda a, n, r: np.sum(a * r ** np.arange(n + 1)),
    ),
    "runge-kutta": lambda y, k_1, k_2, k_3, k_4, h=1: (
        y + integrate.simpson([k_1, (k_2 + k_3) / 2, k_4], dx=h / 2)
    ),
}
