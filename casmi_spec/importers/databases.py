"""Which databases list a candidate, from the way in which each engine writes its links.

Only the databases named here count. That leaves out spectral libraries and training sets (GNPS, NIST, MassBank,
MoNA, SIRIUS's "Training Set" and "additional"), and a user's own collections, which may be either. Being in one
says that a reference spectrum exists, which marks a benchmark's answers and says little about an unknown.
"""

import re
from functools import lru_cache

import pyarrow.compute as pc

from casmi_spec.io.arrow import Coded

_SPELLED_ALIKE = """
    bmdb chebi chembl coconut drugbank dsstox ecmdb foodb hmdb hsdb kegg knapsack lipidmaps lotus maconda mesh
    metacyc mimedb nanpdb norman npatlas pathbank plantcyc pmhub pubchem pubmed smpdb stoff supernatural t3db
    tcmsp teromol unpd ymdb
"""
_BY_NAME = {name: name for name in _SPELLED_ALIKE.split()} | {
    "biocyc": "metacyc",
    "blexp": "bloodexposome",
    "bloodexp": "bloodexposome",
    "bloodexposome": "bloodexposome",
    "naturalproducts": "unpd",
    "undp": "unpd",
    "npa": "npatlas",
    "pmn": "plantcyc",
    "zincbio": "zincbio",
    "pubchemclassbioandmetabolites": "pubchem_bio",
    "pubchemannotationbio": "pubchem_bio",
    "pubchemclassdrug": "pubchem_drug",
    "pubchemannotationdrug": "pubchem_drug",
    "pubchemclassfood": "pubchem_food",
    "pubchemannotationfood": "pubchem_food",
    "pubchemclasssafetyandtoxic": "pubchem_safety",
    "pubchemannotationsafetyandtoxic": "pubchem_safety",
    **dict.fromkeys(("keggmine", "ecocycmine", "ymdbmine", "mine"), "mine"),
    **dict.fromkeys(("csf", "feces", "saliva", "serum", "urine"), "hmdb"),
}
_BY_ACCESSION = {
    r"C\d{5}": "kegg",
    r"CNP\d+": "coconut",
    r"DB\d{5}": "drugbank",
    r"DTXSID\d+": "dsstox",
    r"FDB\d+": "foodb",
    r"HMDB\d+": "hmdb",
    r"LM[A-Z]{2}\w{8,10}": "lipidmaps",
    r"LTS\d+": "lotus",
    r"NPA\d+": "npatlas",
    r"PW_C\d+": "pathbank",
    r"T3D\d+": "t3db",
    r"UNPD\d+": "unpd",
    r"YMDB\d+": "ymdb",
}
_ACCESSION = re.compile("|".join(f"({pattern})" for pattern in _BY_ACCESSION))
_OWNERS = list(_BY_ACCESSION.values())
_LINK = re.compile(r"(?:^|[;,])\s*([^;,:=]+)")
# An entry that has no id: `Training Set`, `PUBMED:(null)`, `NIST:CASNone`, or nothing at all.
_FLAG = r"[A-Za-z -]*(?::\(null\))?|NIST:CASNone"


@lru_cache(maxsize=2**12)
def _database_of(head: str) -> str:
    if accession := _ACCESSION.fullmatch(head):
        return _OWNERS[(accession.lastindex or 1) - 1]
    return _BY_NAME.get(re.sub("[^a-z0-9]", "", head.lower()), "")


def databases_in(links: str) -> str:
    """`HMDB:(15187);PubMed`, `ChEBI=CHEBI:17;UNPD=UNPD5` or `FDB027503;;HMDB0010351` as sorted names."""
    return ";".join(sorted(set(map(_database_of, _LINK.findall(links))) - {""}))


def ids_in(links: Coded) -> Coded:
    """Without the entries that only flag a database or a category, such as SIRIUS's `PubChem class - drug`."""
    unflagged = pc.replace_substring_regex(links.values, f"(?:^|;)(?:(?:{_FLAG})(?:;|$))+", ";")
    # MS-FINDER has no flags, and in its `PlantCyc=MALTOSE;LACTOSE` a plain word is an id.
    is_msfinders = pc.match_substring(links.values, "=")
    return links.renamed(pc.if_else(is_msfinders, links.values, pc.utf8_trim(unflagged, ";")))
