"""Several rules on the same simulated training sets and new points, in real coordinates."""

from dataclasses import dataclass

import numpy as np

from hdviz.arrays import Floats
from hdviz.errors import InputError
from hdviz.model.setting import Setting
from hdviz.rules.catalog import RULES
from hdviz.rules.distance import decide
from hdviz.rules.split import Split
from hdviz.simulation.cost import Cost, eigen_seconds
from hdviz.simulation.draws import Chunk, Purpose, whole_samples
from hdviz.simulation.factors import EIGEN_REACH, EigenFactor, Factor, factor_of, is_embedded

BAYES = "bayes"
NEW_POINTS = 10  # from each population, for each training set
LARGEST_TRAINING_SET = 2**26  # samples × features, and samples × samples


@dataclass(frozen=True, eq=False)
class Populations:
    setting: Setting
    means: Floats
    factors: tuple[Factor, ...]

    def draw(self, chunk: Chunk, extra: int) -> list[Floats]:
        """For each population, (replicates, n + extra, p)."""
        drawn = []
        for j, (factor, n) in enumerate(zip(self.factors, self.setting.sizes, strict=True)):
            rng = chunk.stream(Purpose.WHOLE_SAMPLES, j)
            z = whole_samples(self.setting.noise, rng, (chunk.replicates, n + extra, factor.width))
            drawn.append(self.means[j] + factor(z.astype(float)))
        return drawn

    def bayes_scores(self, x: Floats) -> Floats:
        """Minus the true log density of each population, so equal priors."""
        scores = []
        for mean, factor in zip(self.means, self.factors, strict=True):
            assert isinstance(factor, EigenFactor)
            variances = np.maximum(factor.eigenvalues, 1e-24 * factor.eigenvalues.max())
            z = factor.operator.project(x - mean) / np.sqrt(variances)
            scores.append(np.log(variances).sum() / 2 - self.setting.noise.log_density(z))
        return np.stack(scores, axis=-1)


def is_defined(rule: str, setting: Setting) -> bool:
    if rule == BAYES:
        return not any(map(is_embedded, setting.operators))
    return RULES[rule].defined(setting.p, np.array(setting.sizes))


@dataclass(frozen=True)
class RuleTrials:
    """Each training set's error, indexed [replicate, rule, population]; NaN where undefined."""

    rules: tuple[str, ...]

    def cost(self, setting: Setting) -> Cost:
        p, n = setting.p, sum(setting.sizes)
        if n * max(n, p) > LARGEST_TRAINING_SET:
            raise InputError(
                f"{n:,} samples at p = {p:,} are too many to compare rules on: whole training "
                f"sets are drawn, of at most {LARGEST_TRAINING_SET:,} values. Lower p or n."
            )
        points = n + NEW_POINTS * len(setting.sizes)
        rotates = any(o.dense_basis and not is_embedded(o) for o in setting.operators)
        nanoseconds = setting.noise.nanoseconds + 10 + 6 * len(self.rules) + n / 10
        nanoseconds += rotates * p / 15
        systems = [RULES[key].system_size(p, n) for key in self.rules if key != BAYES]
        solving = sum(1e-4 + 3e-7 * size**2 + 2e-10 * size**3 for size in systems if size)
        solving += 1e-3 * ("linear_svm" in self.rules)
        replicate = 1e-9 * nanoseconds * points * p + solving
        return Cost(eigen_seconds(setting, EIGEN_REACH), replicate, 4 * points * max(p, n))

    def prepare(self, setting: Setting) -> Populations:
        frame = setting.whole_space()
        return Populations(setting, frame.means, tuple(map(factor_of, frame.operators)))

    def run(self, prepared: Populations, chunk: Chunk, keep: int) -> Floats:
        sizes = prepared.setting.sizes
        populations = np.arange(len(sizes))
        drawn = [samples[:keep] for samples in prepared.draw(chunk, NEW_POINTS)]
        new = np.concatenate([samples[:, :NEW_POINTS] for samples in drawn], axis=1)
        train = np.concatenate([samples[:, NEW_POINTS:] for samples in drawn], axis=1)
        split = Split(train, np.repeat(populations, sizes), new)
        errors = np.full((keep, len(self.rules), len(sizes)), np.nan)
        for column, rule in enumerate(self.rules):
            if is_defined(rule, prepared.setting):
                scores = prepared.bayes_scores(new) if rule == BAYES else RULES[rule].scores(split)
                chosen = decide(scores).reshape(keep, len(sizes), NEW_POINTS)
                errors[:, column] = (chosen != populations[:, None]).mean(axis=-1)
        return errors
