import gzip

import numpy as np
import pyarrow as pa
import pytest

from casmi_spec import InputError
from casmi_spec.data.spectra import INTENSITIES, MZS, SPECTRUM_SPELLINGS, peaks_of, read_spectra_table
from casmi_spec.data.spectra_files import copy_records
from casmi_spec.io.layout import Layout

LAYOUT = Layout(("precursor_mz", MZS, INTENSITIES), ("smiles", "fold"), SPECTRUM_SPELLINGS)
MGF = """BEGIN IONS
FEATURE_ID=7
SCANS=31
PEPMASS=195.0877 5e4
SMILES=CCO
110.071 20
138.066 100
END IONS

BEGIN IONS
SCANS=-1
TITLE=second one
PEPMASS=166.0863
# a comment on it
120.081\t50 z=1
END IONS
"""
MSP = """Name: 7
PrecursorMZ: 195.0877
SMILES: CCO
Num Peaks: 2
110.071 20 "p-C2H3NO;1 2"
138.066 100

NAME: second one
PRECURSORMZ: 166.0863
Num Peaks: 1
120.081\t50
"""
PEAKS = [[[110.071, 20], [138.066, 100]], [[120.081, 50]]]
SAVED = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "double spaced": lambda text: text.replace("\n", " \n\n"),
    "no blank lines": lambda text: text.replace("\n\n", "\n").strip(),
    "lower case": lambda text: text.lower().replace("cco", "CCO"),
    "titled": lambda text: "Exported spectra\n\n" + text,
}


def read(folder, name, text):
    content = text.encode()
    (folder / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    return read_spectra_table(folder / name, LAYOUT)


def peak_lists(table):
    peaks = peaks_of(table)
    return [peaks.of(row).tolist() for row in range(len(table))]


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize(
    ("name", "text"), [("a.mgf", MGF), ("a.MGF.gz", MGF), ("a.msp", MSP), ("a.msp.gz", MSP)]
)
def test_both_formats_give_the_same_table_however_they_are_saved(tmp_path, name, text, form):
    table = read(tmp_path, name, SAVED[form](text))
    assert table.data["molecule_id"].to_pylist() == ["7", "second one"]
    assert table.data["smiles"].to_pylist() == ["CCO", ""]
    assert table.numbers("precursor_mz").tolist() == [195.0877, 166.0863]
    assert peak_lists(table) == PEAKS


def test_nist_writes_several_peaks_on_a_line(tmp_path):
    text = MSP.replace('20 "p-C2H3NO;1 2"\n138.066 100', "20; 138.066 100;")
    assert peak_lists(read(tmp_path, "a.msp", text)) == PEAKS


@pytest.mark.parametrize(
    ("name", "text", "second_line"),
    [
        ("a.mgf", MGF.replace("END IONS", "", 1), 10),
        ("a.mgf", MGF.replace("110.071", "110,071"), 10),
        ("a.mgf", MGF.replace(" 20", " -20"), 10),
        ("a.msp", MSP.replace("Peaks: 2", "Peaks: 5"), 8),
        ("a.msp", MSP.replace("Peaks: 2", "Peaks: 1"), 8),
        ("a.msp", MSP.replace("Peaks: 2", "Peaks: two"), 8),
        ("a.msp", MSP.replace("Num Peaks: 2", ""), 8),
    ],
)
def test_a_broken_record_has_no_peaks_and_spares_the_next(tmp_path, name, text, second_line):
    table = read(tmp_path, name, text)
    assert peak_lists(table) == [[], PEAKS[1]]
    assert table.where(1).endswith(f"{name}:{second_line}")


def test_peaks_in_a_table_are_lists_or_text():
    rows = {
        "precursor_mz": [1.0] * 4,
        "mzs": ["110.071 138.066", "[120.081]", "1 2", "x"],
        "intensities": [[20, 100], [50], [1], None],
    }
    assert peak_lists(read_spectra_table(pa.table(rows), LAYOUT)) == [*PEAKS, [], []]


@pytest.mark.parametrize(("name", "text"), [("a.mgf", MGF), ("a.msp.gz", MSP)])
def test_a_copied_record_keeps_its_id_and_gains_headers(tmp_path, name, text):
    whole = read(tmp_path, name, text)
    copy_records(tmp_path / name, np.array([False, True]), tmp_path / f"b{name}", {"fold": pa.array([3, 4])})
    copied = read_spectra_table(tmp_path / f"b{name}", LAYOUT)
    assert peak_lists(copied) == PEAKS[1:]
    assert copied.data["fold"].to_pylist() == ["4"]
    assert copied.data["spectrum_id"][0] == whole.data["spectrum_id"][1] != whole.data["spectrum_id"][0]


def test_a_file_of_another_kind_or_encoding_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no spectrum"):
        read(tmp_path, "a.mgf", MSP)
    (tmp_path / "a.msp").write_bytes(MSP.replace("second", "sécond").encode("latin-1"))
    with pytest.raises(InputError, match=r"a\.msp:8: .*UTF-8"):
        read_spectra_table(tmp_path / "a.msp", LAYOUT)
