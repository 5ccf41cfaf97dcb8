"""Lists, counts and numbers as English."""

from collections.abc import Iterable


def listed(items: Iterable[object], most: int | None = None, joint: str = "and") -> str:
    """Such as "a, b and c" or, past `most` items, "a, b and 5 more"."""
    everything = list(items)
    shown = [str(item) for item in everything[:most]]
    if len(everything) > len(shown):
        shown.append(f"{len(everything) - len(shown):,} more")
    return f"{', '.join(shown[:-1])} {joint} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def named(names: Iterable[object], most: int = 8, joint: str = "and") -> str:
    """`listed`, for names that come from the user and so stand in quotation marks."""
    return listed((f"“{name}”" for name in names), most, joint)


def significant(value: float, digits: int = 4) -> str:
    """Rounded, and without an exponent where it can be: 15,830 and not 1.583e+04."""
    return f"{float(f'{value:.{digits}g}'):,.12g}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def percent(share: float, digits: int = 0, fine: bool = False) -> str:
    """Never 0% or 100% for what is not. A `fine` one keeps two significant figures."""
    if fine and 1e-12 <= share < 0.0995 / 10**digits:
        return f"{100 * share:.2g}%"
    while digits < 2 and 0 < min(share, 1 - share) < 0.005 / 10**digits:
        digits += 1
    return f"{share:.{digits}%}"


def short_percent(share: float) -> str:
    """Three significant digits, without zeros at the end: 50%, 66.7% or 0.125%."""
    return f"{100 * share:.3g}%"


def span(low: float, high: float) -> str:
    return f"{percent(low)} to {percent(high)}"
