"""Columns of imported tables that more than one service knows."""

KEY_COLUMNS = {
    "patient": ("patient id",),
    "site": (),
    "nodule": ("nodule id", "nodule name"),
}

PROCEDURE_DATES = ("biopsy_date", "treatment_date")
"""Attributes that, like pathology's own date, mark when a nodule stopped being untouched."""
