"""Numbers and powers of p as they are typeset."""

from fractions import Fraction


def numeral(value: float) -> str:
    """A short form of a number: 1/3 rather than 0.3333."""
    fraction = Fraction(value).limit_denominator(12)
    if fraction.denominator % 3 == 0 and abs(fraction - value) < 1e-9:
        return str(fraction)
    mantissa, _, power = f"{value:.5g}".partition("e")
    return rf"{mantissa}\cdot 10^{{{int(power)}}}" if power else mantissa


def factor(value: float) -> str:
    """A leading coefficient, left out when it is one."""
    if abs(value) == 1:
        return "" if value > 0 else "-"
    return numeral(value) + r"\,"


def power_of_p(size: float, exponent: float) -> str:
    if exponent == 0:
        return numeral(size)
    return factor(size) + ("p" if exponent == 1 else f"p^{{{numeral(exponent)}}}")
