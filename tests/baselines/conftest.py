import pyarrow as pa
import pytest

from tests.helpers import EXAMPLE


@pytest.fixture(scope="session")
def simulated():
    """The example's simulated spectra, as arguments of `baseline`."""
    return {
        "spectra": EXAMPLE / "spectra.mgf",
        "library": EXAMPLE / "library.msp",
        "structures": EXAMPLE / "structures.csv",
    }


@pytest.fixture(scope="session")
def spectra_table():
    """Makes a table in the contest's columns from (id or SMILES, precursor, adduct, {m/z: intensity})."""

    def table(column, *rows):
        return pa.table(
            {
                column: [row[0] for row in rows],
                "precursor_mz": [row[1] for row in rows],
                "adduct": [row[2] for row in rows],
                "ms2_mzs": [list(map(float, row[3])) for row in rows],
                "ms2_normalized_intensities": [list(map(float, row[3].values())) for row in rows],
            }
        )

    return table
