from lepidic.tables.writing import write_table
from tests.scans import read_csv


def test_text_cannot_become_a_formula_and_numbers_keep_every_digit(tmp_path):
    cells = ["=1+1", "@A1", "-2+3", "-1", -0.1 - 0.2, float("nan"), "a,b"]
    write_table(tmp_path / "t.csv", ["=name", "other"], [[cell, 0] for cell in cells])
    written = [row["'=name"] for row in read_csv(tmp_path / "t.csv")]
    assert written == ["'=1+1", "'@A1", "'-2+3", "-1", "-0.30000000000000004", "", "a,b"]
