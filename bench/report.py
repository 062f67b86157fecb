"""Printing figures, each as the median of its repeats with their range."""

from collections.abc import Sequence
from statistics import median


def spread(values: Sequence[float], unit: str) -> str:
    return f"{median(values):.3f}{unit} ({min(values):.3f} to {max(values):.3f})"


def compare(
    label: str,
    ours: Sequence[float],
    theirs: Sequence[float],
    unit: str,
    target: float | None = None,
) -> None:
    """Each repeat gives one ratio, so that a slow spell of the machine falls on both sides."""
    ratios = [one / other for one, other in zip(ours, theirs, strict=True)]
    line = f"  {label:<14} {spread(ours, unit)} against {spread(theirs, unit)}"
    line += f": ratio {spread(ratios, '')}"
    if target is not None:
        line += f"; target at most {target:g}: {'met' if median(ratios) <= target else 'MISSED'}"
    print(line, flush=True)
