"""Plots as SVG that can stand inside a page."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import matplotlib
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lepidic.stats.auc import Floats

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072B2", "#009E73", "#E69F00", "#D55E00", "#CC79A7", "#56B4E9", "#000000")
GREY = "#7A8591"
STYLE = {
    "svg.fonttype": "none",  # the browser sets the text, so any script shows
    "svg.hashsalt": "lepidic",
    "text.parse_math": False,  # a dollar sign in a class name is a dollar sign
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


@dataclass(frozen=True, eq=False)
class Curve:
    label: str
    x: Floats
    y: Floats
    is_baseline: bool = False


def roc(curves: Sequence[Curve], watermark: str) -> Markup:
    return _unit_square(curves, "1 - specificity", "Sensitivity", "", "lower right", watermark)


def calibration(curves: Sequence[Curve], watermark: str) -> Markup:
    labels = "Predicted probability", "Observed share"
    return _unit_square(curves, *labels, "o", "upper left", watermark)


def _unit_square(
    curves: Sequence[Curve], x_label: str, y_label: str, marker: str, corner: str, watermark: str
) -> Markup:
    page = io.StringIO()
    with _axes(page) as axes:
        axes.plot([0, 1], [0, 1], color="#D0D5DB", linewidth=1)
        lines = [
            axes.plot(
                curve.x,
                curve.y,
                color=GREY if curve.is_baseline else COLOURS[index % len(COLOURS)],
                linestyle="--" if curve.is_baseline or index >= len(COLOURS) else "-",
                marker=marker,
                markersize=4,
                clip_on=False,
            )[0]
            for index, curve in enumerate(curves)
        ]
        axes.legend(lines, [curve.label for curve in curves], loc=corner)  # type: ignore[call-overload]
        axes.set(xlim=(0, 1), ylim=(0, 1), xlabel=x_label, ylabel=y_label, aspect="equal")
        axes.set_title(watermark, loc="right", color="#B3541E", fontsize=9)
    svg = page.getvalue()
    return Markup(svg[svg.index("<svg") :])


@contextmanager
def _axes(page: io.StringIO) -> Iterator[Axes]:
    # Matplotlib warns of glyphs that its own font lacks, though it only measures them here.
    with matplotlib.rc_context(STYLE), warnings.catch_warnings(action="ignore"):  # type: ignore[arg-type]
        figure = Figure(figsize=(4.2, 4.2), layout="constrained")
        yield figure.subplots()
        figure.savefig(
            page, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
