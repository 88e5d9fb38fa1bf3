"""Every format by its name. Plug-ins add theirs through the entry points `casmi_spec.importers`."""

from casmi_spec.core.plugins import Registry
from casmi_spec.importers.engines import exchange, in_silico, libraries, sirius
from casmi_spec.importers.format import Format

FORMATS: Registry[Format] = Registry("importer", "casmi_spec.importers", Format)

for _name, _format in {
    "sirius": sirius.SIRIUS,
    "metfrag": in_silico.METFRAG,
    "cfmid": in_silico.CFMID,
    "msfinder": in_silico.MSFINDER,
    "deepmass": in_silico.DEEPMASS,
    "isdb": in_silico.ISDB,
    "mist": in_silico.MIST,
    "tima": in_silico.TIMA,
    "gnps": libraries.GNPS,
    "ms2query": libraries.MS2QUERY,
    "mzmine": libraries.MZMINE,
    "msdial": libraries.MSDIAL,
    "mztab": exchange.MZTAB,
    "massspecgym": exchange.MASSSPECGYM,
    "casmi": exchange.CASMI,
    "trec": exchange.TREC,
    "table": exchange.TABLE,
}.items():
    FORMATS.add(_name, _format)


def format_name(written: str) -> str:
    """`MS-DIAL`, `cfm-id` and `mzTab-M` stand for the formats that are spelled without the hyphen."""
    plain = written.lower().replace("-", "").replace("_", "").replace("mztabm", "mztab")
    return plain if plain in FORMATS and written not in FORMATS else written
