"""Slow, literal twins of the model, written from the format's definition alone."""

import math

import numpy as np
from hypothesis import strategies as st

import hdviz
from hdviz.theory.quadratic import QuadraticLaw


def scenario(*populations, noise="gaussian", **noise_fields):
    """From (n, mean, covariance) triples."""
    return hdviz.Scenario.from_dict(
        {
            "format": 1,
            "name": "test",
            "noise": {"kind": noise, **noise_fields},
            "populations": [{"n": n, "mean": m, "covariance": c} for n, m, c in populations],
        }
    )


ZERO, IDENTITY = {"kind": "zero"}, {"kind": "identity", "scale": 1}
ROOT_P, LOG_P = {"size": 1, "exponent": 0.5}, {"size": 1, "exponent": 0, "logs": 1}


def dense(size=1, exponent=-1 / 6):
    return {"kind": "dense", "size": size, "exponent": exponent}


def sparse(size=1, support=0.5, at="last", exponent=0):
    return {"kind": "sparse", "size": size, "support": support, "at": at, "exponent": exponent}


def fixed_count(size=1, count=10, at="last", exponent=0):
    return {"kind": "fixed_count", "size": size, "count": count, "at": at, "exponent": exponent}


def spread(spec, amount=0.5):
    return spec | {"spread": amount}


def toeplitz(rho=0.3, q=1, scale=1):
    return {"kind": "power_toeplitz", "scale": scale, "rho": rho, "q": q}


def equal_correlation(rho=0.3, scale=1):
    return {"kind": "compound_symmetry", "scale": scale, "rho": rho}


def block(rho=0.5, size=4, scale=1):
    return {"kind": "block", "scale": scale, "rho": rho, "size": size}


def power_law(decay, scale=1):
    return {"kind": "power_law", "scale": scale, "decay": decay}


def spiked(*exponents, size=1, scale=1, **more):
    spikes = [{"size": size, "exponent": exponent} for exponent in exponents]
    return {"kind": "spiked", "scale": scale, "spikes": spikes, **more}


def factors(*exponents, weak=0):
    spikes = [{"size": 0.3, "exponent": exponent} for exponent in exponents]
    weak_fields = {"weak_size": weak, "weak_exponent": 0.5}
    return {"kind": "factors", "scale": 1, "spikes": spikes, "floor": 0.7} | weak_fields


def factor_shifts(*sizes, exponent=0):
    return {"kind": "factor_shifts", "shifts": [{"size": s} for s in sizes], "exponent": exponent}


def pattern(number, p):
    count = min(32, p)
    lengths = np.diff([p * block // count for block in range(count + 1)])
    wave = np.cos(np.pi * ((number + 1) % count) * (np.arange(count) + 0.5) / count)
    return np.repeat(wave / np.linalg.norm(wave) / lengths**0.5, lengths) * (number < count)


def _factors_matrix(spec, i, j):
    p, weak = len(i), {"size": spec["weak_size"], "exponent": spec["weak_exponent"]}
    spikes = dict(enumerate(spec["spikes"])) | dict.fromkeys(range(12, 31), weak)
    return spec["floor"] * (i == j) + sum(
        spike["size"] * p ** spike["exponent"] * np.outer(pattern(m, p), pattern(m, p))
        for m, spike in spikes.items()
    )


def mean_vector(spec, p):
    vector = np.zeros(p)
    if spec["kind"] == "factor_shifts":
        shifts = (shift["size"] * pattern(m, p) for m, shift in enumerate(spec["shifts"]))
        return p ** (0.5 + spec["exponent"]) * sum(shifts)
    if spec["kind"] == "given":
        return spec["size"] * np.array(spec["values"])
    if spec["kind"] == "dense":
        vector[:] = spec["size"] * p ** spec["exponent"]
    elif spec["kind"] != "zero":
        count = min(p, spec.get("count") or math.floor(p ** spec["support"] + 0.5))
        shifted = slice(count) if spec["at"] == "first" else slice(p - count, p)
        vector[shifted] = spec["size"] * p ** spec.get("exponent", 0)
    return vector


def _spiked_matrix(spec, i, j):
    p = len(i)
    values = [spike["size"] * p ** spike["exponent"] for spike in spec["spikes"]]
    return np.diag([*values, *[1.0] * p][:p])


_rho = st.sampled_from([0, 0.05, 0.3, 0.6, 0.9])
_spikes = st.lists(st.sampled_from([0, 0.25, 0.49, 0.5, 0.8, 1]), min_size=1, max_size=5)
_scale = st.sampled_from([0.5, 1, 1.7])

# One entry for each kind of covariance: examples of it, and its matrix from the indices i and j.
COVARIANCES = {
    "identity": (st.just(IDENTITY), lambda c, i, j: 1.0 * (i == j)),
    "power_toeplitz": (
        st.builds(
            toeplitz, _rho | st.sampled_from([-0.3, -0.9]), st.sampled_from([0.2, 1 / 3, 1, 1.5, 2])
        ),
        lambda c, i, j: (
            (-1 if c["rho"] < 0 else 1) ** abs(i - j) * abs(c["rho"]) ** (abs(i - j) ** c["q"])
        ),
    ),
    "compound_symmetry": (
        st.builds(equal_correlation, _rho),
        lambda c, i, j: np.where(i == j, 1.0, c["rho"]),
    ),
    "block": (
        st.builds(block, _rho | st.just(-0.12), st.integers(2, 9)),
        lambda c, i, j: np.where(i == j, 1.0, c["rho"] * (i // c["size"] == j // c["size"])),
    ),
    "power_law": (
        st.builds(power_law, st.sampled_from([0, 0.2, 0.5, 1, 1.6])),
        lambda c, i, j: (i == j) * (i + 1.0) ** -c["decay"],
    ),
    "spiked": (st.builds(lambda spikes: spiked(*spikes, size=1.5), _spikes), _spiked_matrix),
    "factors": (
        st.builds(lambda s, weak: factors(*s, weak=weak), _spikes, st.sampled_from([0, 0.05])),
        _factors_matrix,
    ),
}


def matrices(model, p):
    """Means and covariances. Turned spikes have no closed form, so they have tests of their own."""
    means, covariances = [], []
    for spec, operator in zip(model.to_dict()["populations"], model.at(p).operators, strict=True):
        c = spec["covariance"]
        means.append(mean_vector(spec["mean"], p))
        if "direction" in c or "angle" in c:
            covariances.append(operator.dense())
        elif c["kind"] == "given":
            values = np.array(c["values"])
            covariances.append(c["scale"] * (np.diag(values) if values.ndim == 1 else values))
        else:
            amount = c.get("spread", 0)
            b = np.sqrt(1 - amount + 2 * amount * np.arange(1, p + 1) / (p + 1))
            matrix = COVARIANCES[c["kind"]][1](c, *np.indices((p, p)))
            covariances.append(c["scale"] * b[:, None] * matrix * b)
    return np.array(means), np.array(covariances)


turned_spikes = st.builds(
    lambda spikes, direction, angle: spiked(*spikes, direction=direction, angle=angle),
    _spikes,
    st.sampled_from(["axes", "along", "away"]),
    st.sampled_from([0, 30, 90]),
)
rescaled = st.builds(
    spread,
    st.one_of(*(COVARIANCES[kind][0] for kind in list(COVARIANCES)[:4])),
    st.sampled_from([0.5, 0.9]),
)
covariances = st.builds(
    lambda spec, scale: spec | {"scale": scale},
    st.one_of(*(examples for examples, _ in COVARIANCES.values()), turned_spikes, rescaled),
    _scale,
)
_size = st.sampled_from([-1, 0.4, 1, 1.5])
_end = st.sampled_from(["first", "last"])
means = st.one_of(
    st.just(ZERO),
    st.builds(dense, _size, st.sampled_from([-0.5, -0.25, -1 / 6, 0])),
    st.builds(sparse, _size, st.sampled_from([0, 0.5, 0.75, 1]), _end, st.sampled_from([0, -0.1])),
    st.builds(fixed_count, _size, st.sampled_from([1, 2, 10]), _end, st.sampled_from([0, 0.2])),
    st.builds(factor_shifts, st.sampled_from([0, 0.3]), _size, exponent=st.sampled_from([0, -0.2])),
)
sizes = st.one_of(st.integers(2, 8), st.sampled_from([ROOT_P, LOG_P]))


def scenarios(most=3, **noise):
    populations = st.lists(st.tuples(sizes, means, covariances), min_size=2, max_size=most)
    return populations.map(lambda triples: scenario(*triples, **noise))


def with_noises(model, *kinds):
    spec = model.to_dict()
    for population, kind in zip(spec["populations"], kinds, strict=True):
        plain = kind in ("gaussian", "uniform")
        population["noise"] = {"kind": kind} if plain else {"kind": kind, "df": 5}
    return hdviz.Scenario.from_dict(spec)


def literal_scores(model, p, replicates, draw=None, roots=None, seed=1):
    """Y[replicate, i, j] from whole training sets, with NumPy's own mean and variance."""
    rng = np.random.default_rng(seed)
    draw = draw or (lambda rng, shape: rng.standard_normal(shape))
    centres, covariances = matrices(model, p)
    if roots is None:
        systems = map(np.linalg.eigh, covariances)
        roots = [vectors * np.sqrt(np.maximum(values, 0)) for values, vectors in systems]
    samples = [
        centre + draw(rng, (replicates, n + 1, p)) @ root.T
        for centre, root, n in zip(centres, roots, model.at(p).sizes, strict=True)
    ]
    new = np.stack([x[:, 0] for x in samples], axis=1)
    return np.stack(
        [
            ((new - x[:, 1:].mean(axis=1, keepdims=True)) ** 2).sum(axis=-1)
            - x[:, 1:].var(axis=1, ddof=1).sum(axis=-1, keepdims=True) / (x.shape[1] - 1)
            for x in samples
        ],
        axis=-1,
    )


def errors_of(scores):
    return (scores.argmin(axis=-1) != np.arange(scores.shape[1])).mean(axis=0)


def assert_within_monte_carlo_error(found, expected, *replicates, sigmas=4.5):
    found, expected = np.asarray(found), np.asarray(expected)
    middle = np.clip((found + expected) / 2, 1e-3, 1 - 1e-3)
    error = np.sqrt(middle * (1 - middle) * sum(1 / count for count in replicates))
    assert (np.abs(found - expected) <= sigmas * error).all(), (found, expected)


def diagonal_errors(sizes, delta, variances, counts):
    """Both exact errors of diagonal Σ, with every term of the law kept and worked out by eigh."""
    errors = []
    for (n, m), (own, other) in [(sizes, variances), (sizes[::-1], variances[::-1])]:
        # w = (‖x − mᵢ‖² − ‖x − mⱼ‖²)/2 in each coordinate, over the normals of x, mᵢ and mⱼ.
        x, a, b, zero = own**0.5, (own / n) ** 0.5, (other / m) ** 0.5, 0 * own
        near, far = np.transpose([x, -a, zero]), np.transpose([x, zero, -b])
        form = (near[:, :, None] * near[:, None] - far[:, :, None] * far[:, None]) / 2
        weights, vectors = np.linalg.eigh(form)
        linear = (delta[:, None] * np.einsum("ca,cab->cb", far, vectors)) ** 2
        terms = (
            [*weights.T, -(a**2) / (2 * n - 2), b**2 / (2 * m - 2)],
            [counts, counts, counts, counts * (n - 1), counts * (m - 1)],
            [*linear.T, zero, zero],
        )
        law = QuadraticLaw(np.array([-delta @ delta / 2]), *(np.hstack(t)[None] for t in terms))
        errors.append(law.exceeds()[0])
    return np.array(errors)
