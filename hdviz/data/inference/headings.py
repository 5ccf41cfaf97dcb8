"""What the usual names of rows and columns mean."""

from collections import Counter
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from hdviz.arrays import Flags

_GAP = r"[ _.-]*"
_SUFFIX = rf"({_GAP}(ids?|no|nr|num|number|names?|code|#))?"
_SUBJECTS = "patient|subject|donor|individual|participant|animal|mouse|person"

SUBJECT = rf"({_SUBJECTS})s?{_SUFFIX}"
IDENTIFIER = (
    rf"({_SUBJECTS}|sample|specimen|case|file|array|row|record|obs|observation|instance)s?{_SUFFIX}"
    r"|.*[ _.]id|ids?|identifier|index|idx|names?|no|nr|number|#|barcode|mrn|unnamed: \d+"
)
CLASS = rf"(class|classes|labels?|target|y|gnd)({_GAP}(labels?|names?|code|id|num))?"
GROUPING = (
    rf"((sample|cell|tumou?r|cancer|disease){_GAP})?(groups?|diagnosis|phenotype|condition|outcome"
    rf"|treatment|category|(sub)?type|status|state|response|disease|cancer|genotype|species)"
    rf"({_GAP}(labels?|names?|code|id|num))?"
)
DESIGN = rf"(batch|plate|replicate|rep|run|fold|split|((run|injection){_GAP})?order){_SUFFIX}"
BATCH = (
    rf"_?((collection|study|clinical|recruitment|sample|source|processing){_GAP})?"
    rf"(batch|plate|site|cohort|cent(er|re)|hospital|lab|laboratory){_SUFFIX}"
)
COVARIATE = r"age|sex|gender|bmi|weight|height|site|date"
FEATURE = (
    r"(genes?|probes?|probe ?sets?|features?|metabolites?|compounds?|proteins?|peptides?|lipids?"
    r"|transcripts?|variables?|analytes?|otus?|taxon|mirnas?|entrez|ensembl|wavenumbers?"
    rf"|wavelengths?)({_GAP}(gene)?{_GAP}(ids?|names?|symbols?|description|accession.*|\(.*\)))?"
    r"|id_ref|symbol|m/?z|ppm|nm|cm-1|1/cm|raman shift.*"
)
ABOUT_FEATURES = (
    rf"{FEATURE}|chr|chromosome|start|end|length|rt|(row )?(m/z|retention time|id)|mass|gweight"
    r"|p[ ._-]?val(ue)?|adj\.p\.val|padj|fdr|log2?fc|log2foldchange|basemean"
)
SUMMARY = r"(grand )?totals?|sum|mean|average|median|sd|std|stdev|min|max"
LIKE_SAMPLE = rf"(s|sample|gsm|srr|tcga|ctrl|control|case|{_SUBJECTS}){_GAP}\d.*|tcga-.*|.*\.cel"
LIKE_FEATURE = rf"(g|v|f|x|gene|feature|feat|var|probe|ens[a-z]*g|cg|ilmn){_GAP}[\d.]+|.*_at"
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|sept|oct|nov|dec"
DATE = rf"\d{{4}}-\d\d-\d\d.*|\d\d?[-. ]+({_MONTHS})(-\d+)?|({_MONTHS})-\d\d|\d\d?/\d\d?/\d{{2,4}}"


def matches(names: Sequence[str] | pa.Array, *patterns: str) -> Flags:
    """Which names are, as a whole and in any case, one of the patterns."""
    whole = rf"^(?:# ?)?(?:{'|'.join(patterns)})[:.]?$"
    array = names if isinstance(names, pa.Array) else pa.array(names, pa.string())
    found = pc.match_substring_regex(array, whole, ignore_case=True)
    return found.to_numpy(zero_copy_only=False)


def is_a(name: str, *patterns: str) -> bool:
    return bool(matches([name], *patterns)[0])


def made_unique(names: list[str]) -> list[str]:
    """Repeated names become "name (2)", "name (3)" and so on."""
    taken = set(names)
    if len(taken) == len(names):
        return names
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        unique.append(f"{name} ({seen[name]})" if seen[name] > 1 else name)
    return unique
