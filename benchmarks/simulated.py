"""Inputs of any size for the cases: real natural products with SIMULATED scores."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

POOL, LISTED = 75, 50


def natural_products(data):
    return pc.unique(pyarrow.csv.read_csv(data / "natural_products.csv.gz")["smiles"])


def texts(*parts):
    """The parts joined row by row."""
    return pc.binary_join_element_wise(
        *(part if isinstance(part, str) else pa.array(part).cast(pa.string()) for part in parts), ""
    )


class Study:
    """Each feature has a pool of structures, whose first is its answer. An engine lists some of the pool."""

    def __init__(self, data, features):
        self.rng, self.structures = np.random.default_rng(0), natural_products(data)
        self.pools = np.array(
            [self.rng.choice(len(self.structures), POOL, replace=False) for _ in range(features)]
        )
        self.feature = np.repeat(np.arange(features), LISTED)
        self.mz = self.rng.uniform(150, 900, features).round(4)[self.feature]
        self.time = self.rng.integers(30, 900, features)[self.feature]

    def listed(self, skill):
        """For each row, the number of its structure and its score."""
        place = self.rng.random((len(self.pools), POOL)).argsort()[:, :LISTED].ravel()
        return self.pools[self.feature, place], self.rng.normal(size=len(place)) + skill * (place == 0)

    def sirius(self):
        number, score = self.listed(3)
        return {
            "mappingFeatureId": self.feature,
            "CSI:FingerIDScore": (20 * score - 150).round(3),
            "smiles": self.structures.take(number),
            "name": texts("Compound ", number),
            "adduct": ["[M + H]+"] * len(number),
            "ionMass": self.mz,
            "retentionTimeInSeconds": self.time,
            "links": texts("COCONUT:(CNP", number, ");PUBCHEM:(", number * 7, ")"),
        }

    def gnps(self):
        number, score = self.listed(2.5)
        return {
            "#Scan#": self.feature,
            "MQScore": (1 / (1 + np.exp(2 - score))).round(5),
            "Smiles": self.structures.take(number),
            "Compound_Name": texts("Compound ", number),
            "SpectrumID": texts("CCMSLIB", number),
            "SpecMZ": self.mz,
            "LibMZ": self.mz,
            "SharedPeaks": self.rng.integers(1, 30, len(number)),
        }

    def candidates(self):
        number, score = self.listed(2)
        return {"molecule_id": self.feature, "smiles": self.structures.take(number), "score": score.round(4)}

    def answers(self, count):
        return {"molecule_id": np.arange(count), "smiles": self.structures.take(self.pools[:count, 0])}
