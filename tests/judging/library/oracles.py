"""What the quoted entries should come to, worked out by SciPy, scikit-learn or first principles.

Arguments are named after an entry's letters. A tuple holds rival conventions.
"""

import numpy as np
from numpy.linalg import inv, solve
from scipy import integrate, linalg, optimize, special, stats
from scipy.spatial import distance
from sklearn import metrics
from sklearn.linear_model import Ridge

from tests.judging.library.applied_oracles import APPLIED


def normal(x, mu, Sigma):
    return stats.multivariate_normal(mu + 0 * x, Sigma).logpdf(x)


def log_odds(x, mu_1, mu_2, Sigma, P_1=1, P_2=1):
    return normal(x, mu_1, Sigma) - normal(x, mu_2, Sigma) + np.log(P_1 / P_2)


def fused(means, variances):
    """Weighted least squares for one unknown."""
    design = 1 / np.sqrt(variances)[:, None]
    return linalg.lstsq(design, means * design[:, 0])[0][0], 1 / (design.T @ design)[0, 0]


def update(sigma, tau, mu=0, x=0, n=1):
    return fused(np.array([mu, *[x] * int(n)]), np.array([tau**2, *[sigma**2] * int(n)]))


def product(sigma_1, sigma_2, mu_1=0, mu_2=0):
    return fused(np.array([mu_1, mu_2]), np.array([sigma_1, sigma_2]) ** 2)


def whitened(X, y, W):
    root = linalg.cholesky(W)
    return linalg.lstsq(root @ X, root @ y)[0]


def information_form(P, H, R):
    return inv(inv(P) + H.T @ inv(R) @ H)


def mapped(matrices, covariances):
    """The covariance of a sum of independent terms."""
    return np.hstack(matrices) @ linalg.block_diag(*covariances) @ np.hstack(matrices).T


def between(a, b, share):
    return np.average([a, b], weights=[share, 1 - share])


def least(function):
    return optimize.minimize_scalar(function, tol=1e-12).x


def solid(radius, low, high):
    return integrate.quad(lambda z: np.pi * radius(z) ** 2, low, high)[0]


def shared_terms_dropped(x, mu, Sigma, P):
    return normal(x, mu, Sigma) - normal(x, 0, Sigma) + np.log(P)


def score(x, mu, Sigma, P, d=0):
    return normal(x, mu, Sigma) + np.log(P) + (np.size(x) - d) / 2 * np.log(2 * np.pi)


def ball(x, sigma):
    return sigma**2 * np.eye(np.size(x))


DISTRIBUTIONS = {
    "normal": (
        lambda mu=0, sigma=1: stats.norm(mu, sigma),
        lambda v, mu=0: stats.norm(mu, v**0.5),
        lambda tau, mu=0: stats.norm(mu, tau**-0.5),
    ),
    "log-normal": lambda mu, sigma: stats.lognorm(sigma, scale=np.exp(mu)),
    "half-normal": lambda sigma: stats.halfnorm(scale=sigma),
    "uniform": lambda a, b: stats.uniform(a, b - a),
    "exponential": (lambda lam: stats.expon(scale=1 / lam), lambda theta: stats.expon(scale=theta)),
    "gamma": (
        lambda a, b=1: stats.gamma(a, scale=1 / b),
        lambda a, theta: stats.gamma(a, scale=theta),
    ),
    "inverse-gamma": lambda a, b: stats.invgamma(a, scale=b),
    "beta": lambda a, b: stats.beta(a, b),
    "chi-squared": lambda k: stats.chi2(k),
    "student": lambda nu, mu=0, sigma=1: stats.t(nu, mu, sigma),
    "laplace": (lambda b, mu=0: stats.laplace(mu, b), lambda lam, mu=0: stats.laplace(mu, 1 / lam)),
    "cauchy": lambda mu=0, s=1: stats.cauchy(mu, s),
    "logistic": lambda s, mu=0: stats.logistic(mu, s),
    "weibull": lambda k, s: stats.weibull_min(k, scale=s),
    "pareto": lambda a, s: stats.pareto(a, scale=s),
    "rayleigh": lambda sigma: stats.rayleigh(scale=sigma),
    "gumbel": lambda s, mu=0: stats.gumbel_r(mu, s),
    "bernoulli": lambda p: stats.bernoulli(p),
    "binomial": lambda n, p: stats.binom(int(n), p),
    "poisson": lambda lam, s=1: stats.poisson(lam * s),
    "geometric": (lambda p: stats.geom(p), lambda p: stats.geom(p, loc=-1)),
    "negative-binomial": (
        lambda r, p: stats.nbinom(r, p, loc=r),
        lambda r, p: stats.nbinom(r, p),
        lambda r, p: stats.nbinom(r, 1 - p),
    ),
    "hypergeometric": lambda N, K, n: stats.hypergeom(int(N), int(K), int(n)),
    "discrete-uniform": lambda n: stats.randint(1, n + 1),
    "beta-binomial": lambda n, a, b: stats.betabinom(int(n), a, b),
}

FORMULAS = {
    "multivariate-normal.density": (
        lambda x, Sigma, mu=0, d=0: np.exp(normal(x, mu, Sigma)),
        lambda x, Lambda, mu, d: np.exp(normal(x, mu, inv(Lambda))),
    ),
    "multivariate-normal.log-density": lambda x, mu, Sigma, d: normal(x, mu, Sigma),
    "multivariate-normal.entropy": lambda Sigma, d=0: stats.multivariate_normal(
        cov=Sigma
    ).entropy(),
    "multivariate-normal.mgf": lambda t, mu, Sigma: np.exp(
        normal(mu, 0, Sigma) - normal(mu + Sigma @ t, 0, Sigma)
    ),
    "multivariate-normal.kl": lambda mu_1, mu_2, Sigma_1, Sigma_2, d: (
        np.sum(linalg.eigh(Sigma_1, Sigma_2)[0]) / 2
        - normal(mu_1, mu_2, Sigma_2)
        - stats.multivariate_normal(cov=Sigma_1).entropy()
    ),
    "mahalanobis": (
        lambda x, mu, Sigma: distance.mahalanobis(x, mu, inv(Sigma)),
        lambda x, mu, Sigma: distance.mahalanobis(x, mu, inv(Sigma)) ** 2,
    ),
    "discriminant.quadratic": (
        score,
        lambda x, mu, Lambda, P, d=0: score(x, mu, inv(Lambda), P, d),
    ),
    "discriminant.linear": (
        shared_terms_dropped,
        lambda x, mu, Lambda, P: shared_terms_dropped(x, mu, inv(Lambda), P),
    ),
    "discriminant.spherical": (
        lambda x, mu, v, P: score(x, mu, ball(x, v**0.5), P) + x.size * np.log(v) / 2,
        lambda x, mu, sigma, P: shared_terms_dropped(x, mu, ball(x, sigma), P),
        lambda x, mu, sigma, P: score(x, mu, ball(x, sigma), P) + x.size * np.log(sigma),
    ),
    "discriminant.one-feature": (
        lambda x, mu, sigma, P: shared_terms_dropped(x, mu, sigma**2, P),
        lambda x, mu, sigma, P: score(x, mu, sigma**2, P),
        lambda x, mu, sigma, P: score(x, mu, sigma**2, P, d=1),
    ),
    "two-classes.log-odds": log_odds,
    "two-classes.direction": lambda mu_1, mu_2, Sigma: [
        log_odds(axis, mu_1, mu_2, Sigma) - log_odds(0 * axis, mu_1, mu_2, Sigma)
        for axis in np.eye(len(Sigma))
    ],
    "two-classes.bias": lambda mu_1, mu_2, Sigma, P_1=1, P_2=1: log_odds(
        0 * mu_1, mu_1, mu_2, Sigma, P_1, P_2
    ),
    "two-classes.threshold": lambda mu_1, mu_2, sigma, P_1, P_2: optimize.brentq(
        log_odds, -1e4, 1e4, (mu_1, mu_2, sigma**2, P_1, P_2)
    ),
    "gaussian-product.mean": lambda mu_1, mu_2, sigma_1, sigma_2: product(
        sigma_1, sigma_2, mu_1, mu_2
    )[0],
    "gaussian-product.variance": lambda sigma_1, sigma_2: product(sigma_1, sigma_2)[1],
    "conditional-normal.mean": lambda mu_a, mu_b, B, D, x: mu_a + B @ solve(D, x - mu_b),
    "conditional-normal.covariance": lambda A, B, D: inv(
        inv(np.block([[A, B], [B.T, D]]))[: len(A), : len(A)]
    ),
    "kalman.gain": lambda P, H, R: information_form(P, H, R) @ H.T @ inv(R),
    "kalman.innovation-covariance": lambda P, H, R: mapped([H, np.eye(len(R))], [P, R]),
    "kalman.predicted-covariance": lambda A, P, Q: mapped([A, np.eye(len(Q))], [P, Q]),
    "kalman.updated-covariance": lambda K, H, P: P - K @ (H @ P),
    "kalman.joseph-form": lambda K, H, P, R: mapped([np.eye(len(P)) - K @ H, K], [P, R]),
    "kalman.updated-state": lambda x, K, H, z: (np.eye(len(x)) - K @ H) @ x + K @ z,
    "sample.mean": lambda x, n: np.mean(x),
    "sample.variance": (
        lambda x, xbar, n: np.var(x, ddof=1, mean=xbar),
        lambda x, xbar, n: np.var(x, mean=xbar),
    ),
    "sample.standard-deviation": (
        lambda x, xbar, n: np.std(x, ddof=1, mean=xbar),
        lambda x, xbar, n: np.std(x, mean=xbar),
    ),
    "sample.covariance": (
        lambda x, y, xbar, ybar, n: (x - xbar) @ (y - ybar) / (len(x) - 1),
        lambda x, y, xbar, ybar, n: np.mean((x - xbar) * (y - ybar)),
    ),
    "sample.correlation": lambda x, y, xbar, ybar, n: 1 - distance.cosine(x - xbar, y - ybar),
    "sample.pooled-variance": lambda n_1, n_2, s_1, s_2: np.average(
        [s_1**2, s_2**2], weights=[n_1 - 1, n_2 - 1]
    ),
    "standard-error.of-a-mean": lambda s, n: stats.gamma(n, scale=s / n).std(),
    "standard-error.of-a-proportion": lambda p, n: stats.bernoulli(p).std() / n**0.5,
    "standard-error.of-a-difference": lambda s_1, s_2, n_1, n_2: np.hypot(
        s_1 / n_1**0.5, s_2 / n_2**0.5
    ),
    "statistic.z": lambda x, mu, s: np.interp(x, [mu - 1e3 * s, mu + 1e3 * s], [-1e3, 1e3]),
    "statistic.t": lambda x, mu, s, n: (x - mu) / stats.gamma(n, scale=s / n).std(),
    "statistic.f": lambda U, V, m, n: U * n / (V * m),
    "least-squares.estimate": lambda X, y: linalg.lstsq(X, y)[0],
    "least-squares.weighted": (whitened, lambda X, y, W: whitened(X, y, inv(W))),
    "least-squares.ridge": lambda X, y, lam, n=1: (
        Ridge(n * lam, fit_intercept=False).fit(X, y).coef_
    ),
    "least-squares.hat-matrix": lambda X: linalg.orth(X) @ linalg.orth(X).T,
    "least-squares.covariance": lambda X, sigma: mapped([linalg.pinv(X)], [ball(X[:, 0], sigma)]),
    "simple-regression.slope": lambda x, y, xbar, ybar, n: linalg.lstsq(
        (x - xbar)[:, None], y - ybar
    )[0],
    "simple-regression.intercept": lambda xbar, ybar, b: np.polyval([b, ybar], -xbar),
    "simple-regression.variance-of-the-intercept": lambda sigma, n, xbar, S: (
        sigma**2 * inv([[n, n * xbar], [n * xbar, S + n * xbar**2]])[0, 0]
    ),
    "simple-regression.adjusted-r-squared": (
        lambda R, n, p: (R**2 * (n - 1) - p) / (n - p - 1),
        lambda R, n, p: (R**2 * (n - 1) - (p - 1)) / (n - p),
    ),
    "beta-update.posterior-mean": lambda a, b, n, x: stats.beta(a + x, b + n - x).mean(),
    "beta-update.posterior-mode": lambda a, b, n, x: (
        optimize.minimize_scalar(
            lambda p: -stats.beta(a, b).logpdf(p) - stats.binom(n, p).logpmf(x),
            bounds=(0, 1),
            options={"xatol": 1e-10},
        ).x
    ),
    "gamma-update.posterior-mean": lambda a, b, n, x: stats.gamma(a + x, scale=1 / (b + n)).mean(),
    "gamma-update.posterior-variance": lambda a, b, n, x: stats.gamma(
        a + x, scale=1 / (b + n)
    ).var(),
    "normal-update.posterior-mean": lambda sigma, tau, mu, x, n=1: update(sigma, tau, mu, x, n)[0],
    "normal-update.posterior-variance": lambda sigma, tau, n=1: update(sigma, tau, n=n)[1],
    "criterion.aic": lambda k, L: -2 * np.log(L * np.exp(-k)),
    "criterion.bic": lambda k, n, L: -2 * np.log(L * n ** (-k / 2)),
    "activation.sigmoid": lambda x: special.expit(x),
    "activation.logit": lambda x: special.logit(x),
    "activation.tanh": lambda x: np.tanh(x),
    "activation.softplus": lambda x: np.logaddexp(0, x),
    "activation.relu": lambda x: np.clip(x, 0, None),
    "activation.swish": lambda x, b=1: x * special.expit(b * x),
    "activation.softmax": lambda z, z_j, n: np.exp(z_j - special.logsumexp(z)),
    "activation.batch-normalisation": lambda x, mu, sigma, epsilon: (
        (x - mu) / np.hypot(sigma, epsilon**0.5)
    ),
    "loss.cross-entropy": (
        lambda y, p, n=0: np.sum(stats.entropy([y, 1 - y]) + stats.entropy([y, 1 - y], [p, 1 - p])),
        lambda y, p, n: np.mean(stats.entropy([y, 1 - y]) + stats.entropy([y, 1 - y], [p, 1 - p])),
    ),
    "loss.squared-error": (
        lambda y, f, n: metrics.mean_squared_error(y, f),
        lambda y, f, n: distance.sqeuclidean(y, f),
    ),
    "loss.root-mean-squared-error": lambda y, f, n: metrics.root_mean_squared_error(y, f),
    "loss.absolute-error": lambda y, f, n: metrics.mean_absolute_error(y, f),
    "loss.hinge": lambda y, f: metrics.hinge_loss([1, -1], [y * f, -y * f]),
    "loss.logistic": lambda y, f: -special.log_expit(y * f),
    "loss.gini": (lambda p, n: 1 - p @ p, lambda p, n: stats.bernoulli(p).var().sum()),
    "loss.f1": lambda P, R: stats.hmean([P, R]),
    "information.entropy": (
        lambda p, n: special.entr(p).sum(),
        lambda p, n: special.entr(p).sum() / np.log(2),
    ),
    "information.kl": (
        lambda p, q, n: special.rel_entr(p, q).sum(),
        lambda p, q, n: special.rel_entr(p, q).sum() / np.log(2),
    ),
    "information.from-a-standard-normal": lambda mu, sigma: (
        -stats.norm(mu, sigma).expect(stats.norm.logpdf) - stats.norm(mu, sigma).entropy()
    ),
    "radial-kernel": (
        lambda x, y, gamma: metrics.pairwise.rbf_kernel([x], [y], gamma),
        lambda x, y, sigma: np.exp(normal(x, y, ball(x, sigma)) - normal(x, x, ball(x, sigma))),
    ),
    "adam.first-moment": lambda beta, m, g: between(m, g, beta),
    "adam.second-moment": lambda beta, v, g: between(v, g**2, beta),
    "adam.bias-correction": lambda m, beta, t: m / stats.geom(1 - beta).cdf(t),
    "adam.step": (
        lambda theta, alpha, mhat, vhat, epsilon: theta - alpha * mhat / (vhat**0.5 + epsilon),
        lambda theta, alpha, mhat, vhat, epsilon: theta - alpha * mhat / (vhat + epsilon) ** 0.5,
    ),
    "temporal-difference-error": lambda q, r, gamma, s: np.polyval([s, r], gamma) - q,
    "adaboost": (
        lambda epsilon: least(lambda a: between(np.exp(a), np.exp(-a), epsilon)),
        lambda epsilon: -special.logit(epsilon),
    ),
    "cosine-similarity": lambda x, y: 1 - distance.cosine(x, y),
    "projection": lambda x, y: y * linalg.lstsq(y[:, None], x)[0],
    "householder": lambda v: 2 * (rest := linalg.null_space(v[None])) @ rest.T - np.eye(len(v)),
    "statistic.chi-squared": lambda O, E, n: distance.seuclidean(O, E, E) ** 2,  # noqa: E741
    "statistic.welch": lambda x_1, x_2, s_1, s_2, n_1, n_2: stats.ttest_ind_from_stats(
        x_1, s_1, n_1, x_2, s_2, n_2, equal_var=False
    )[0],
    "statistic.pooled": lambda x_1, x_2, s, n_1, n_2: stats.ttest_ind_from_stats(
        x_1, s, n_1, x_2, s, n_2, equal_var=False
    )[0],
    "statistic.of-a-correlation": lambda r, n: np.tan(np.arcsin(r)) * (n - 2) ** 0.5,
    "fisher-transformation": lambda r: np.arctanh(r),
    "variance-inflation": lambda R: inv([[1, R], [R, 1]])[0, 0],
    "log-likelihood.normal": (
        lambda x, mu, sigma, n: stats.norm(mu, sigma).logpdf(x).sum(),
        lambda x, mu, v, n: stats.norm(mu, v**0.5).logpdf(x).sum(),
    ),
    "log-likelihood.exponential": (
        lambda x, lam, n: stats.expon(scale=1 / lam).logpdf(x).sum(),
        lambda x, theta, n: stats.expon(scale=theta).logpdf(x).sum(),
    ),
    "log-likelihood.poisson": lambda x, lam, n: stats.poisson(lam).logpmf(x).sum(),
    "log-likelihood.bernoulli": lambda x, p, n: stats.bernoulli(p).logpmf(x).sum(),
    "likelihood.normal": lambda x, mu, sigma, n: stats.norm(mu, sigma).pdf(x).prod(),
    "likelihood.poisson": lambda x, lam, n: stats.poisson(lam).pmf(x).prod(),
    "likelihood.bernoulli": lambda x, p, n: stats.bernoulli(p).pmf(x).prod(),
    "q-learning": lambda q, alpha, r, gamma, s: between(r + gamma * s, q, alpha),
    "quadratic-discriminant": lambda a, b, c: (a * np.subtract(*np.roots([a, b, c]))) ** 2,
    "compound-interest": (
        lambda P, r, t, n=1: P * np.exp(n * t * np.log1p(r / n)),
        lambda P, r, t: P * linalg.expm([[r * t]]),
    ),
    "kinetic-energy": (
        lambda m, v: integrate.quad(lambda u: m * u, 0, v)[0],
        lambda m, p: integrate.quad(lambda q: q / m, 0, p)[0],
    ),
    "newton": lambda x, f, g: np.roots([g, f - g * x]),
    "volume.sphere": lambda r: solid(lambda z: (r**2 - z**2) ** 0.5, -r, r),
    "volume.cone": lambda r, h: solid(lambda z: r * z / h, 0, h),
    "volume.cylinder": lambda r, h: solid(lambda z: r, 0, h),
    **APPLIED,
}
