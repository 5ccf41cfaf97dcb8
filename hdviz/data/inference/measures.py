"""Several measures of each sample, as in "Peptides X" and "LFQ intensity X": blocks of columns."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from hdviz.arrays import Flags
from hdviz.data import headings
from hdviz.data.headings import MEASURE, QUANTITY, kind_of_measure
from hdviz.data.ids import Keys, Words
from hdviz.data.layout import Question, require_choice
from hdviz.phrases import named

# What users analyse, the likeliest first.
_PREFERRED = (
    r"(max~)?lfq",
    r"intensity~corrected",
    r"normali[sz]ed",
    r"area|abundance|intensit|quantit|signal|npx|value|concentration|expression|beta",
    r"height|ibaq|ratio",
    r"tpm|[fr]pkm|cpm",
    r"count|reads",
)
# What only accompanies it.
_SECONDARY = (
    r"(\b|_)([pq]~val|rt\b|m~z\b|cv\b)|peptides|coverage|identif|status|stde|beads|score|variab"
    r"|(spectral|ms|ratio|intensity|abundances?)\W*count|retention|charge|range|fwhm"
)
ALL = "all"
_LEADING, _TRAILING = (
    re.compile(pattern.replace("~", "[ _./-]?"), re.IGNORECASE)
    for pattern in (rf"({QUANTITY})[ _.:-]+(.+)", rf"(.+?)[ _.:-]+({QUANTITY})")
)

# A block gives the sample's name for each of its columns. The block "" has the plain names.
Block = dict[int, str]
Affix = tuple[tuple[str, ...], tuple[str, ...]]


@dataclass(frozen=True)
class Measures:
    """The chosen block and, by title, the others."""

    chosen: Block
    title: str = ""
    others: dict[str, Block] = field(default_factory=dict)
    choices: tuple[str, ...] = ()
    questions: tuple[Question, ...] = ()


def rank(title: str) -> int | None:
    """Lower is likelier to be what is analysed; None if the words are unknown."""
    if _search(_SECONDARY, title):
        return len(_PREFERRED)
    return next((at for at, words in enumerate(_PREFERRED) if _search(words, title)), None)


def is_intensity(title: str) -> bool:
    return _search("intensity|lfq|ibaq", title) and not _search(_SECONDARY, title)


def _search(pattern: str, title: str) -> bool:
    return re.search(pattern.replace("~", "[ _./-]?"), title, re.IGNORECASE) is not None


def find_blocks(
    names: list[str], keys: Keys | None, wanted: str | None, familiar: bool
) -> Measures:
    """`wanted` is the layout's measure. In a `familiar` tool's file, one block is proof enough."""
    everything = dict(enumerate(names))
    blocks = (_by_keys(names, keys) if keys else {}) or _by_words(names)
    claimed = {at for block in blocks.values() for at in block}
    blocks[""] = {at: name for at, name in everything.items() if at not in claimed}
    if len(blocks) == 1:
        return Measures(everything)
    titles = _holding_keys(blocks, names, keys) if keys else []
    titles = titles or _holding_samples(blocks, familiar)
    title = min(titles, key=lambda title: (order(title), len(title)))
    choices = (*dict.fromkeys([*titles, *filter(None, blocks)]), ALL)
    if wanted is not None:
        # A training file's measure may be spelled otherwise in the file of new samples.
        kinds = {name: kind_of_measure(name) or Words(name).forms for name in (*choices, wanted)}
        alike = (name for name in choices if kinds[name] == kinds[wanted])
        title = wanted if wanted in choices else next(alike, wanted)
        require_choice("measure", title, choices)
    if title == ALL and not keys:
        return Measures(everything, ALL, choices=choices)
    if title == ALL:
        blocks[ALL] = {at: name for each in titles for at, name in blocks.pop(each).items()}
    elif keys and len(blocks) == 2 and title and rank(title) is None:
        choices = ()  # What the names share is a folder or an extension, and no measure.
    unsure = wanted is None and len(titles) > 1 and title and rank(title) is None
    text = f"Each sample has several columns: {named(titles)}. Which are to be analysed?"
    chosen = blocks.pop(title)
    questions = (Question("measure", text, (*titles, ALL)),) if unsure else ()
    return Measures(chosen, title, blocks, choices, questions)


def order(title: str) -> float:
    """Plain names come first, and unknown words before those that only accompany a measure."""
    place = rank(title) if title else -1
    return len(_PREFERRED) - 0.5 if place is None else place


def _by_words(names: list[str]) -> dict[str, Block]:
    blocks: dict[str, Block] = defaultdict(dict)
    for at in np.flatnonzero(headings.matches(names, rf".*({QUANTITY}).*")).tolist():
        name = names[at][:200]
        if headings.is_a(name, MEASURE):
            continue
        if found := _LEADING.fullmatch(name):
            blocks[found[1]][at] = found[_LEADING.groups]
        elif found := _TRAILING.fullmatch(name):
            blocks[found[2]][at] = found[1]
    # A file of one new sample has blocks of one column, which share its name.
    samples = Counter(name for block in blocks.values() for name in block.values())
    alone = {title: block for title, block in blocks.items() if samples[min(block.values())] > 1}
    return {title: block for title, block in blocks.items() if len(block) > 1} or alone


def _by_keys(names: list[str], keys: Keys) -> dict[str, Block]:
    """Blocks whose names are the label file's ids with the same words before and after them."""
    if len(names) > 50 * len(keys.cells) + 500:
        return {}
    split = [Words(name) for name in names]
    held: dict[Affix, Counter[str]] = defaultdict(Counter)
    for words in split:
        for key, start, stop in keys.within(words):
            held[words.forms[:start], words.forms[stop:]][key] += 1
    found = len({key for counts in held.values() for key in counts} - set(keys.cells[:1]))
    affixes = [
        affix
        for affix, counts in held.items()
        if any(affix) and len(counts) == counts.total() > max(0.8 * found, 1)
    ]
    if len(affixes) == 1 and len(held[affixes[0]]) < found:
        return {}
    affixes.sort(key=lambda affix: -len(affix[0]) - len(affix[1]))
    blocks: dict[str, Block] = defaultdict(dict)
    titles: dict[Affix, str] = {}
    for at, words in enumerate(split):
        for before, after in affixes if names[at] not in keys.cells else ():
            start, stop = len(before), len(words.forms) - len(after)
            if start < stop and words.forms[:start] == before and words.forms[stop:] == after:
                sample = words.text(start, stop)
                left, right = words.found[start].start(), words.found[stop - 1].end()
                title = f"{words.name[:left]} {words.name[right:]}".strip(" _.:-")
                blocks[titles.setdefault((before, after), title)][at] = sample
                break
    return dict(blocks)


def _holding_keys(blocks: dict[str, Block], names: list[str], keys: Keys) -> list[str]:
    """The blocks that the label file names. Where it gives whole headings, those are the ids."""
    spelled = {
        title: sum(names[at] in keys.cells for at in block) for title, block in blocks.items()
    }
    if any(count > 1 for title, count in spelled.items() if title):
        blocks.update({title: {at: names[at] for at in block} for title, block in blocks.items()})
        counts = spelled
    else:
        counts = {title: keys.count_in(list(block.values())) for title, block in blocks.items()}
    return [title for title, count in counts.items() if count > max(max(counts.values()) / 2, 1)]


def _holding_samples(blocks: dict[str, Block], familiar: bool) -> list[str]:
    """Without a label file: a block counts if another names the same samples, or it is large."""
    samples = {title: set(block.values()) for title, block in blocks.items()}
    paired = [
        title
        for title, ours in samples.items()
        if any(other != title and len(ours & samples[other]) > 1 for other in samples)
    ]
    plain = ~headings.matches(list(blocks[""].values()), headings.ABOUT_FEATURES, MEASURE)
    large = [
        title
        for title, block in blocks.items()
        if title and (familiar or len(block) > plain.sum()) and rank(title) != len(_PREFERRED)
    ]
    # What only accompanies a measure elsewhere, such as coverage, may be all that there is.
    alone = [] if plain.any() else [title for title in blocks if title]
    return list(dict.fromkeys([*paired, *large])) or alone or [""]


def channel_totals(names: list[str], among: Flags) -> Flags:
    """MaxQuant sums each channel over the experiments: "1" stands beside "1 exp1" and "1 exp2"."""
    channels = among & headings.matches(names, r"\d{1,2}|[LMH]")
    rest = [re.split("[ .]", names[at])[0] for at in np.flatnonzero(among & ~channels)]
    return channels & np.isin(names, rest)


def spanned(rows: list[list[str]], names: list[str]) -> list[str]:
    """Names with the measure put before them, where that is written once above each block."""
    for cells in rows:
        if headings.matches(list(set(cells)), MEASURE).sum() > 1:
            filled = pd.DataFrame([cells, names]).T.replace("", None).ffill().fillna("")
            return [f"{measure} {name}".strip() for measure, name in filled.to_numpy()]
    return names
