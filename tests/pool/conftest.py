import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from rdkit import Chem
from rdkit.Chem.Descriptors import ExactMolWt

PROTON = 1.007276467


@pytest.fixture
def queries():
    """Builds a table that is both molecules and truth, from id=SMILES or id=(SMILES, error in ppm)."""

    def make(**answers):
        given = [answer if isinstance(answer, tuple) else (answer, 0) for answer in answers.values()]
        mz = [(ExactMolWt(Chem.MolFromSmiles(smiles)) + PROTON) * (1 + ppm / 1e6) for smiles, ppm in given]
        smiles = [smiles for smiles, _ in given]
        return pa.table(
            {
                "molecule_id": list(answers),
                "smiles": smiles,
                "precursor_mz": mz,
                "adduct": ["[M+H]+"] * len(mz),
            }
        )

    return make


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.parquet"


@pytest.fixture
def written(out):
    """Reads columns of the output, as a sorted list of rows."""
    return lambda *names: sorted(tuple(row[name] for name in names) for row in pq.read_table(out).to_pylist())
