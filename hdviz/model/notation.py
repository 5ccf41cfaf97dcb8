"""Numbers and powers of p as they are typeset."""

from fractions import Fraction


def numeral(value: float) -> str:
    """A short form of a number: 1/3 rather than 0.3333, but never 0.5 for 0.499999."""
    fraction = Fraction(value).limit_denominator(12)
    if fraction.denominator % 3 == 0 and abs(fraction - value) < 1e-11:
        return str(fraction)
    # More digits where rounding would show a landmark, such as the 1/2 of (A-i), that it is not.
    text = f"{value:.5g}"
    if float(text) == float(f"{value:.3g}"):
        text = f"{value:.12g}"
    mantissa, _, power = text.partition("e")
    return rf"{mantissa}\cdot 10^{{{int(power)}}}" if power else mantissa


def factor(value: float) -> str:
    """A leading coefficient, left out when it is one."""
    if abs(value) == 1:
        return "" if value > 0 else "-"
    return numeral(value) + r"\,"


def power_of_p(size: float, exponent: float, logs: int = 0) -> str:
    """size · p^exponent · (log p)^logs."""
    power = {0.0: "", 1.0: "p"}.get(exponent, f"p^{{{numeral(exponent)}}}")
    power += {0: "", 1: r"\log p"}.get(logs, rf"(\log p)^{{{logs}}}")
    return factor(size) + power if power else numeral(size)
