import csv
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lepidic.errors import InputError
from lepidic.tables.reading import read_table

KNOWN = {"patient": ("patient id",), "histology": ()}
CLEAN = "patient,histology,note\n007,MIA,première\n012,AIS,\n"
ROWS = [
    {"patient": "007", "histology": "MIA", "note": "première"},
    {"patient": "012", "histology": "AIS"},
]


def read(folder, content, name="sheet.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(folder / name, KNOWN, ["patient"])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", ", ")),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r", "\n\n", "\n,,\n", ",\n")),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Patient\nExported, in haste\n\n" + CLEAN,
        CLEAN.replace("patient,histology", " Patient ID ,HISTOLOGY"),
        CLEAN.replace("AIS,", "AIS,N/A"),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_rows(tmp_path, content):
    table = read(tmp_path, content)
    assert [row.cells for row in table.rows] == ROWS
    assert not any(row.fault for row in table.rows)


def test_chinese_text_from_a_chinese_excel(tmp_path):
    content = "patient,histology,备注\n007,MIA,右肺上叶磨玻璃结节\n008,AIS,左肺下叶\n".encode("gbk")
    assert read(tmp_path, content).values("备注") == ["右肺上叶磨玻璃结节", "左肺下叶"]


@given(
    st.lists(st.text('a1é结,;"\n|', min_size=1).map("x{}x".format), min_size=1),
    st.sampled_from(",;\t"),
)
def test_any_text_in_a_cell_survives(tmp_path_factory, notes, separator):
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows([("patient", "note"), *enumerate(notes)])
    assert read(tmp_path_factory.mktemp("table"), content.getvalue()).values("note") == notes


def test_rows_have_the_numbers_that_a_spreadsheet_shows(tmp_path):
    assert [row.number for row in read(tmp_path, "Title\n\npatient\n\n1\n2\n").rows] == [5, 6]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is a header with patient"),
        ("id,histology\n1,AIS\n", "is a header with patient"),
        ("patient,histology\n", "no rows"),
        ("patient,Patient ID\n1,2\n", "two columns mean 'patient'"),
        ('patient,note\n1,"open\n2,lost\n', "never closed"),
    ],
)
def test_a_table_that_cannot_be_read_names_the_file_and_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=rf"sheet\.csv: .*{cause}"):
        read(tmp_path, content)


def test_a_row_with_shifted_or_broken_cells_is_at_fault_alone(tmp_path):
    rows = read(tmp_path, "patient,size\n1,4,5\n2,#REF!\n3,4\n").rows
    assert "more cells" in rows[0].fault
    assert "#REF!" in rows[1].fault
    assert rows[2].fault is None


def test_a_workbook_keeps_text_as_text_and_whole_numbers_whole(tmp_path):
    def text(place, value):
        return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'

    rows = f'<row r="2">{text("A2", "Patient")}</row><row r="3">{text("A3", "007")}</row>'
    rows += '<row r="4"><c r="A4"><v>12</v></c></row>'
    links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    with zipfile.ZipFile(content := io.BytesIO(), "w") as book:
        book.writestr(
            "_rels/.rels",
            f'<Relationships><Relationship Id="r" Type="{links}/officeDocument" '
            'Target="xl/workbook.xml"/></Relationships>',
        )
        book.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns:r="{links}"><sheets><sheet name="A" r:id="r"/></sheets></workbook>',
        )
        book.writestr(
            "xl/_rels/workbook.xml.rels",
            f'<Relationships><Relationship Id="r" Type="{links}/worksheet" '
            'Target="worksheets/a.xml"/></Relationships>',
        )
        book.writestr(
            "xl/worksheets/a.xml", f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
        )
    table = read(tmp_path, content.getvalue(), "sheet.xlsx")
    assert [(row.number, row.cells["patient"]) for row in table.rows] == [(3, "007"), (4, "12")]
    with pytest.raises(InputError, match="damaged"):
        read(tmp_path, content.getvalue()[:200], "sheet.xlsx")
