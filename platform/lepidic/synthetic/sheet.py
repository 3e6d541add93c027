"""The pathology sheet: a row for each nodule that has a result."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from lepidic.synthetic.cohort import PatientPlan
from lepidic.tables.writing import write_table

_SIGNS = {  # column: the sign, and the words for it present and absent
    "nodule_type": ("part_solid", "part-solid", "pure"),
    "shape": ("irregular", "irregular", "round or oval"),
    "margin": ("unclear", "unclear", "clear"),
    "lobulation": ("lobulation", "yes", "no"),
    "spiculation": ("spiculation", "yes", "no"),
    "bubble_lucency": ("bubble_lucency", "yes", "no"),
    "air_bronchogram": ("air_bronchogram", "yes", "no"),
    "vascular_change": ("vascular_change", "yes", "no"),
    "pleural_attachment": ("pleural_attachment", "yes", "no"),
}
COLUMNS = (
    *("patient", "site", "nodule", "lobe"),
    *("histology", "pattern", "specimen", "procedure_date", "frozen_section"),
    *("age", "sex", "smoking", *_SIGNS, "source"),
)


def write_sheet(plans: Iterable[PatientPlan], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_table(
        path, COLUMNS, (row for plan in plans if plan.procedure_date for row in _rows(plan))
    )


def _rows(plan: PatientPlan) -> Iterator[tuple[object, ...]]:
    for name, nodule in zip(plan.nodule_names, plan.nodules, strict=True):
        yield (
            *(plan.patient_id, plan.site, name, plan.lobe),
            *(nodule.histology, nodule.pattern, plan.specimen, plan.procedure_date),
            nodule.frozen_section,
            *(plan.age, plan.sex, "yes" if plan.smoker else "no"),
            *(yes if sign in nodule.signs else no for sign, yes, no in _SIGNS.values()),
            "synthetic",
        )
