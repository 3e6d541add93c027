"""How every imported table names a nodule."""

from lepidic.errors import InputError
from lepidic.tables.reading import Row
from lepidic.text import SCIENTIFIC

KEY_COLUMNS = {
    "patient": ("patient id",),
    "site": (),
    "nodule": ("nodule id", "nodule name", "nodule no", "nodule number", "lesion id", "lesion no"),
}


def patient_of(row: Row) -> str:
    identifier = row.require("patient")
    if SCIENTIFIC.fullmatch(identifier):
        raise InputError(
            f"a spreadsheet has rounded its patient ID to {identifier}. "
            "Format the column as text, and enter the IDs again"
        )
    return identifier
