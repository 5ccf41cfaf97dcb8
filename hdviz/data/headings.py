"""What the usual names of rows and columns mean. In a pattern, ~ is any gap between words."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdviz.arrays import Flags

_SUFFIX = r"(~(ids?|no|nr|num|number|names?|code|#))?"
_SUBJECTS = "patient|subject|u?subj|donor|individual|participant|animal|mouse|person"

SUBJECT = rf"((host|study|source)~)?({_SUBJECTS})s?{_SUFFIX}"
# These may name the subjects, but may as well be the classes.
ORGANISM = (
    r"(rat|pig|dog|cow|sheep|monkey|macaque|fish|bird|plant|tree|host|volunteer|child|infant|twin"
    rf"|family|litter|cage|clone|organoid|cell~line){_SUFFIX}"
)
BIOLOGICAL_REPLICATE = rf"bio[a-z]*~(replicate|rep){_SUFFIX}"
REPLICATE = rf"(tech[a-z]*~)?(replicate|rep|repeat){_SUFFIX}"
SAMPLE = rf"(sample|specimen|case|(raw~)?file|array|row|record|obs|observation|instance)s?{_SUFFIX}"
IDENTIFIER = (
    rf"{SUBJECT}|{SAMPLE}|.*[ _.]id|(?-i:.*[a-z]I[Dd])|id|identifier|index|idx|names?|no|nr|number"
    r"|#|barcode|mrn|(?-i:[FI]ID)|unnamed: \d+"
)
CLASS = r"(class|classes|labels?|target|y|gnd)(~(labels?|names?|code|id|num))?"
GROUPING = (
    r"(attribute~)?((sample|cell|tumou?r|cancer|disease|study)~)?(groups?|diagnosis|phenotype"
    r"|condition|outcome|treatment|category|(sub)?type|status|state|response|disease|cancer"
    r"|genotype|species)(~(labels?|names?|code|id|num))?"
)
BATCH = (
    r"_?(attribute~)?((collection|study|clinical|recruitment|sample|source|processing|sequencing"
    r"|extraction|hybridi[sz]ation|analytical|experimental|ms|tmt)~)?"
    rf"(batch|plate|site|cohort|cent(er|re)|hospital|institution|lab|laboratory){_SUFFIX}"
)
_BATCH_WORD = r"batch|plate|run|(tmt)?plex|flow~cell|lane|slide|chip|sentrix|cohort"
_WORD, _GAP = r"[a-z0-9]+", r"[ _.:/-]+"
# A short heading with such a word in it. It names a batch only if it has a few repeated values.
LIKE_BATCH = (
    rf"_?({_WORD}{_GAP}){{0,2}}({_BATCH_WORD})\d*{_SUFFIX}({_GAP}\(?{_WORD}\)?)?"
    r"|[a-z]*batch[a-z]*|(?-i:[A-Za-z]+(Plate|Run|Plex|Slide))|(study|data~set)(~(name|accession))?"
)
WITHIN_BATCH = r".*(well|row|col|column|position|pos|order|time|size|count|length)"
DESIGN = (
    rf"((bio|tech)[a-z]*~)?(replicate|rep){_SUFFIX}"
    rf"|(batch|plate|run|lane|well|fold|split|((run|injection)~)?order){_SUFFIX}"
)
BOOKKEEPING = (
    r"(.*[ _.])?(used|use|included?|excluded?|outlier|qc|quality|warning|flag|passed|comments?"
    r"|notes?|remarks?|date|protocol|operator|platform|version|normali[sz]ation)([ _.].*)?"
)
COVARIATE = r"(age|sex|gender|bmi|weight|height|year)([ _.(].*)?|site|date"
# Measured for each sample, but no feature: its quality, its depth and the patient's follow-up.
ABOUT_SAMPLES = (
    r"(rna~)?(rin|rqn|dv200)(~(score|value|number))?|pmi|(lib|library)~sizes?"
    r"|(norm|normali[sz]ation|size|scaling)~factors?|((seq|sequencing|read)~)?depth"
    r"|(total|mapped|raw|n|num)~(reads|counts|umis?)|n~(count|feature)_rna"
    r"|(percent|pct)~(counts~)?(mt|mito|ribo)|follow~up.*|(days|months)~to[ _.].*"
    r"|(os|[pd]f[si]|d?[rm]fs|dss|efs|ttp|(overall~)?survival)"
    r"(~\(?(time|days|months|years|event|status)\)?)?"
)
# Also the time to an event, and the order of the runs. Only at the very edge of a table.
WHEN = (
    r"(.*[ _.(])?((fu|surv|s)?time|days|weeks|months|years|survival|duration|tte|order)([ _.()].*)?"
    r"|(time|days|months)to.*"
)
FEATURE = (
    r"(genes?|probes?|probe~sets?|features?|metabolites?|compounds?|proteins?|peptides?|lipids?"
    r"|transcripts?|variables?|analytes?|otus?|asv|taxon|taxa|mirnas?|entrez|ensembl|wavenumbers?"
    r"|wavelengths?|biochemical|uniprot|clade|pathways?|gene~family|snps?|cpgs?)"
    r"(~(gene|group)?~(ids?|names?|symbols?|description|accession.*|\(.*\))?)?"
    r"|id_ref|symbol|accession|sequence|m/?z|ppm|nm|cm-1|1/cm|raman shift.*"
)
ABOUT_FEATURES = (
    rf"{FEATURE}|chr|chromosome|start|end|strand|(gene~|effective~)?length|gweight|charge|score"
    r"|(row~|average~)?(m~z|rt|ri|retention~(time|index)|mass|id)(~(med|min|max|\(.*\)))?|npeaks"
    r"|p~val(ue)?|q~value|adj~p~val|padj|fdr|log2?~fc|log2~fold~change|basemean|combined"
    r"|(ncbi~)?tax~id"
)
QUANTITY = (
    r"((pg|lfq|max~lfq|razor|unique|total|sequence|ms~ms|ms[12]|spectral|reporter|peak|feature|raw"
    r"|normali[sz]ed|norm|avg|mean|detection|read|expected|log2?|group|precursor)[ _.+-]{0,3}){0,4}"
    r"(intensity|(max~)?lfq|ibaq|peptides|coverage|counts?|reads|area|height|abundances?|ratios?"
    r"|quantity|signal|p~val(ue)?|[fr]pkm|tpm|cpm|beta|npx|retention~time|m~z|status|nbeads|stderr)"
    r"([ _.(\[]{1,3}(corrected|normali[sz]ed|scaled|grouped|count|variability|[hm]/[lm]|%)"
    r"[)\]]?){0,3}"
)
MEASURE = rf"{QUANTITY}|detection"
SUMMARY = (
    r"(grand )?totals?|sum|mean|average|median|sd|std|stdev|min|max"
    r"|(plate|max)?~lod|[lu]loq|lowest quantifiable level|missing~(data~)?freq"
)
LIKE_SAMPLE = (
    rf"(s|sample|gsm|srr|tcga|ctr?l|control|case|wt|ko|qc|{_SUBJECTS})~\d.*|tcga-.*"
    r"|.*\.(cel|bam|raw|mzx?ml|rcc)|.*rep~\d+"
)
LIKE_FEATURE = r"(g|v|f|x|gene|feature|feat|var|probe|ens[a-z]*g|cg|ilmn|otu|asv)~[\d.]+|.*_at"
# Such as IL10 or CRP.
SYMBOL = (
    r"(?-i:[A-Z][A-Za-z]{1,7}[-_]?\d{1,3}[A-Za-z]?\d?"
    r"|[A-Z]{1,4}([A-HJ-Z][A-Z]|I[A-CE-Z])(-?[a-zαβγ])?)"  # but not one that ends in ID
)
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|sept|oct|nov|dec"
DATE = rf"\d{{4}}-\d\d-\d\d.*|\d\d?[-. ]+({_MONTHS})(-\d+)?|({_MONTHS})-\d\d|\d\d?/\d\d?/\d{{2,4}}"
# Arrow is quicker for each name, but compiles the pattern at every call.
_FEW = 300


def matches(names: Sequence[str] | pa.Array, *patterns: str) -> Flags:
    """Which names are, as a whole and in any case, one of the patterns."""
    whole = _compiled(patterns)
    if isinstance(names, Sequence) and len(names) < _FEW:
        return np.array([whole.match(name[:200]) is not None for name in names], bool)
    array = pa.array(names, pa.string()) if isinstance(names, Sequence) else names
    found = pc.match_substring_regex(array, whole.pattern, ignore_case=True)
    return found.to_numpy(zero_copy_only=False)


def is_a(name: str, *patterns: str) -> bool:
    return _compiled(patterns).match(name[:200]) is not None


@cache
def _compiled(patterns: tuple[str, ...]) -> re.Pattern[str]:
    either = "|".join(patterns).replace("~", "[ _./-]{0,3}")
    return re.compile(rf"^(?:# ?)?(?:{either})[:.]?$", re.IGNORECASE)


def kind_of_measure(title: str) -> tuple[str, ...]:
    """Its words for what was measured, such as ("lfq", "intensity"); none if they are unknown."""
    found = re.search(QUANTITY.replace("~", "[ _./-]?"), title[:200], re.IGNORECASE)
    return tuple(re.findall(r"[a-z0-9]+", found[0].lower())) if found else ()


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


def shape_of(name: str) -> str:
    """What "ctl_1" and "blank_12" have in common."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "a", name[:200]))


def looks_like_classes(cells: Sequence[str]) -> bool:
    """At least two values, with most samples sharing theirs."""
    counts = Counter(cell for cell in cells if cell)
    shared = sum(count for count in counts.values() if count > 1)
    return len(counts) > 1 and 2 * shared > counts.total()
