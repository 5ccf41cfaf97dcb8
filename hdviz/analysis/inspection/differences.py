"""Each feature by itself: how far its class means differ, and whether chance could explain that."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from hdviz.analysis.blocks import blocks
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.covariates.levels import abundances_of, levelled
from hdviz.analysis.covariates.screening import Screening, averaged, basis_of, cells_of
from hdviz.analysis.folds import Shuffler
from hdviz.analysis.preprocessing.summary import standardised
from hdviz.analysis.separation import members_of, squares
from hdviz.arrays import Flags, Floats
from hdviz.progress import Stages, Steps, each
from hdviz.rules.geometry import reciprocal, squared_norms

_PERMUTATIONS = 100


def difference_steps(
    table: Floats, samples: Samples, screening: Screening, seed: int
) -> Steps[pd.DataFrame]:
    """effect, highest, lowest, p_value and fdr, in the order of the table's features.

    A feature with gaps is also tested on where those are, and has the clearer of its two results.
    """
    tables = [table, ~np.isnan(table) * 1.0] if samples.missing else [table]
    found = yield from each(_cautious_steps(one, table, samples, screening, seed) for one in tables)
    p_values = np.array([one["p_value"] for one in found])
    tests = np.isfinite(p_values).sum(axis=0)
    clearer, p = np.nan_to_num(p_values, nan=2).argmin(axis=0), table.shape[1]
    result = pd.concat(found).iloc[clearer * p + np.arange(p)].reset_index(drop=True)
    result["p_value"] = np.where(tests, np.minimum(tests * result["p_value"], 1), 1)
    result["fdr"] = 1.0
    result.loc[tests > 0, "fdr"] = _benjamini_hochberg(result["p_value"].to_numpy()[tests > 0])
    return result


def _cautious_steps(
    tested: Floats, table: Floats, samples: Samples, screening: Screening, seed: int
) -> Steps[pd.DataFrame]:
    """A feature must differ both as it is and once the covariates are allowed for.

    Either alone could be wrong: an adjustment spreads a real difference over the other features.
    The effect is the adjusted one.
    """
    works = [_test_steps(tested, samples, None, seed)]
    # A covariate that only may go with the class would change a clean study's table by chance.
    columns = [covariate.columns(2) for covariate in screening.clear if not covariate.level]
    columns += [] if samples.batches is None else [members_of(samples.batches).T]
    by_level = any(covariate.level for covariate in screening.clear)
    if by_level or columns:
        rest = levelled(tested, abundances_of(table), samples.classes) if by_level else tested
        works.append(_test_steps(rest, samples, np.hstack(columns) if columns else None, seed))
    found = yield from each(works)
    return found[-1].assign(p_value=np.max([one["p_value"] for one in found], axis=0))


def _test_steps(
    table: Floats, samples: Samples, covariates: Floats | None, seed: int
) -> Steps[pd.DataFrame]:
    """The F test, given any `covariates`. Its p-value is NaN where there is nothing to test.

    A subject's samples of one class are averaged first, and if every subject is in every class they
    are compared within subjects. The F test is too keen on skewed or mostly zero features, so no
    p-value is below the share of features that do as well on shuffled labels.
    """
    k, p, cells = len(samples.labels), table.shape[1], cells_of(samples)
    first = np.unique(cells, return_index=True)[1]
    subjects, classes = samples.subjects[first], samples.classes[first]
    paired = len(first) == k * (subjects.max() + 1)

    def by_cell(rows: Floats) -> Floats:
        rows = averaged(rows, cells) if samples.repeated else rows[first]
        return rows - averaged(rows, subjects)[subjects] if paired else rows

    shuffler, rng = Shuffler(classes, subjects, subjects), np.random.default_rng(seed)
    members = members_of(np.array([classes, *shuffler.draw(rng, _PERMUTATIONS)]))
    known = np.empty((len(first), 0)) if covariates is None else by_cell(covariates)
    known = basis_of(known - known.mean(axis=0))
    own = members[0].T - members[0].mean(axis=1)
    own -= known @ (known.T @ own)
    means, (counts, real) = np.empty((k, p)), np.empty((2, p))
    explained, stage = np.empty((len(members), p), np.float32), Stages(2)

    def share_steps() -> Steps[None]:
        for block in blocks(p, max(len(table), members[..., 0].size), 2**19):
            rows = by_cell(table[:, block])
            present, z = ~np.isnan(rows), standardised(rows)[0]
            counts[block] = present.sum(axis=0)
            if known.size:
                z = standardised(z - known @ (known.T @ z))[0]
            found = squares(z, members, None if present.all() or known.size else present)
            means[:, block], shares = found.means[0], found.share
            if known.size:  # of what the covariates leave, which shuffled classes hardly overlap
                means[:, block] = np.linalg.pinv(own, 1e-9) @ z
                shares[0] = squared_norms((own @ means[:, block]).T) / len(z)
            real[block], explained[:, block] = shares[0], shares * (counts[block] - 1)
            explained[0, block] *= 1 - known.shape[1] / (len(z) - 1)
            yield block.stop / p

    yield from stage(share_steps())
    df = ((counts / k - 1) * (k - 1) if paired else counts - k) - known.shape[1]
    within = np.maximum(1 - real, 1e-12) * counts * reciprocal(df)
    p_values = fdtrc(k - 1, np.maximum(df, 1), real * counts / (k - 1) * reciprocal(within))
    tested = (df > 0) & (np.ptp(explained, axis=0) > 0)
    floors = yield from stage(_floor_steps(explained, tested))
    return pd.DataFrame(
        {
            "effect": np.ptp(means, axis=0) * np.sqrt(reciprocal(within)),
            "highest": samples.labels[means.argmax(axis=0)],
            "lowest": samples.labels[means.argmin(axis=0)],
            "p_value": np.where(tested, np.maximum(p_values, floors), np.nan),
        }
    )


def _floor_steps(explained: Floats, tested: Flags) -> Steps[Floats]:
    """For each feature, the share of shuffled features (rows 1 on) that do as well as it."""
    as_good, order = np.zeros(len(tested)), np.argsort(explained[0])
    ordered = explained[0, order] * (1 - 1e-5)
    for some in blocks(_PERMUTATIONS, len(tested), 2**21):
        null = np.sort(explained[1:][some][:, tested], axis=None)
        as_good[order] += len(null) - np.searchsorted(null, ordered)
        yield some.stop / _PERMUTATIONS
    return as_good / max(_PERMUTATIONS * tested.sum(), 1)


def _benjamini_hochberg(p_values: Floats) -> Floats:
    order = np.argsort(p_values)[::-1]
    rates = np.empty_like(p_values)
    rates[order] = np.minimum.accumulate(
        p_values[order] * len(order) / np.arange(len(order), 0, -1)
    )
    return rates
