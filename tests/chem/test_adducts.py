"""Adduct notation against the masses in the tables of the programs that write it."""

import subprocess
import sys

import pytest

from casmi_spec import InputError
from casmi_spec.chem.adducts import adduct_readings, mode_of_adduct, parse_adduct, same_adduct

# m/z = copies x mass / |charge| + offset. The offsets are those of matchms's and MZmine's tables.
TABLES = [
    ("[M+H]+", 1, 1, 1.007276),
    ("[M+NH4]+", 1, 1, 18.033823),
    ("[M+2H+Na]3+", 1, 3, 8.334590),
    ("[M+H+NH4]2+", 1, 2, 9.520550),
    ("[M+3ACN+2H]2+", 1, 2, 62.547097),
    ("[M+H-NH3]+", 1, 1, -16.019273),
    ("[M-2H2O+H]+", 1, 1, -35.013854),
    ("[M+CH3OH+H]+", 1, 1, 33.033489),
    ("[M+2K-H]+", 1, 1, 76.919040),
    ("[M+DMSO+H]+", 1, 1, 79.021220),
    ("[2M+ACN+Na]+", 2, 1, 64.015765),
    ("[M-3H]3-", 1, -3, -1.007276),
    ("[M+Cl]-", 1, -1, 34.969402),
    ("[M+Br]-", 1, -1, 78.918885),
    ("[M+TFA-H]-", 1, -1, 112.985586),
    ("[2M+Hac-H]-", 2, -1, 59.013851),
    ("[M+FA-H]-", 1, -1, 44.998201),
    ("[M+FA]-", 1, -1, 44.998203),
    ("[M-H+Fe]+", 1, 1, 55.933840 - 1.007276),
    ("[M+Ca]2+", 1, 2, 39.961494 / 2),
    ("[M+H+(13C)]+", 1, 1, 1.007276 + 1.003355),
    ("[M]+", 1, 1, -0.000549),
]


@pytest.mark.parametrize(("notation", "copies", "charge", "offset"), TABLES)
def test_masses_are_those_of_the_programs_tables(notation, copies, charge, offset):
    adduct = parse_adduct(notation)
    assert (adduct.copies, adduct.charge) == (copies, charge)
    assert adduct.shift / abs(charge) == pytest.approx(offset, abs=1e-5)


@pytest.mark.parametrize(
    "spellings",
    [
        "[M+H]+ | M+H | [M+H] | M+H+ | [M + H]+ | [M+H]1+ | [M+H]+1 | [m+h]+ | [M+H+]",
        "[M-H]- | M-H | [M-H]1- | [M\N{MINUS SIGN}H]\N{MINUS SIGN} | M-H-",
        "[M+Na]+ | [M+NA]+ | M+Na",
        "[M+NH4]+ | M+NH4+ | [M + H3N + H]+ | [M+NH4]",
        "[M+HCOO]- | [M+FA]- | [M+FA-H]- | M+FA-H | M+FA | [M + CH2O2 - H]- | [M-H+HFA]- | M+formate",
        "[M+CH3COO]- | [M+Ac-H]- | [M+Hac-H]- | [M+OAc]- | [M+Ac]- | M+Oac | [M+HAc-H]",
        "[M+CF3COO]- | [M+TFA]- | [M+TFA-H]-",
        "[M-2H2O+H]+ | M+H-2H2O | [M - H4O2 + H]+ | [M+H-(H2O)2]+ | [M+H-2(H2O)]+",
        "[M+2H]2+ | M+2H | [M+2H]++ | [M+2H]+2 | [M+H+H]",
        "[M+2Na-H]+ | [M-H+Na2]+ | M-H+Na2 | M-H+2Na",
        "[M+C3H8O+H]+ | [M+IsoProp+H]+",
        "[M+C3H8O+Na+H]+ | [M+IsoProp+Na+H]+",
        "[M]+ | M+ | [M]+* | [M]+. | [Cat]+ | [Cat] | [M-e]+",
        "[M+H+(13C)]+ | [M+1+H]+ | [M+H+i]+ | [M+[13C]+H]+ | [M+H+13C]+",
        "[M+37Cl]- | [M+[37Cl]]- | [M+(37Cl)]-",
        "[M+D]+ | [M+[2H]]+",
        "[M-CH3]- | [M-CH2-H]-",
        "[M-H-CO2-2HF]- | [M-CH3F2O2]-",
    ],
)
def test_spellings_of_one_ion_are_equal(spellings):
    assert len({parse_adduct(each) for each in spellings.split(" | ")}) == 1


@pytest.mark.parametrize(
    ("notation", "cause"),
    [
        ("[M+H-H20]+", "zero in place"),
        ("[M+H-C02]+", "neither a formula"),
        ("[M+?]+", "unknown"),
        ("[M+Pr+H]+", "neither a formula"),
        ("[M+HFIP-H]-", "neither a formula"),
        ("[M+H-PC]+", "neither a formula"),
        ("[M+H-Ac]+", "several things"),
        ("[M+Hac]-", "do not add up"),
        ("M+2H2+", "do not add up"),
        ("M", "charge"),
        ("M-H2O", "charge"),
        ("M+Fe", "charge"),
        ("M-CH3", "charge"),
        ("[M+23]+", "a mass"),
        ("[M+H+2i]+", "several ions"),
        ("[M+CH3COO]-/[M-CH3]-", "not an adduct"),
        ("[M+H", "write it like"),
        ("M" + "+FA" * 20, "too many"),
        ("", "write it like"),
    ],
)
def test_what_is_unknown_or_ambiguous_is_never_guessed(notation, cause):
    with pytest.raises(InputError, match=cause):
        parse_adduct(notation)


def test_the_second_isotope_peak_is_carbons_or_a_halogens():
    shifts = [each.shift - 1.007276 for each in adduct_readings("[M+H+2]+")]
    assert shifts == pytest.approx([2.00671, 1.99705], abs=1e-5)


def test_adducts_compare_by_meaning():
    assert same_adduct("[M + Na]+", "M+Na")
    assert same_adduct("[M+H]+;[M+FA-H]-", "[M+HCOO]-")
    assert same_adduct("[M+?]+", "[M+?]+")
    assert not same_adduct("[M+H]+", "[2M+H]+")
    assert not same_adduct("[M+?]+", "junk")


def test_the_mode_is_known_where_only_the_sign_is():
    assert [mode_of_adduct(each) for each in ("M-H", "[M+?]+", "[M+?]2-", "junk")] == [-1, 1, -1, 0]


def test_reading_an_adduct_loads_no_rdkit():
    code = "import sys, casmi_spec.chem.adducts as a; a.parse_adduct('M+H'); sys.exit('rdkit' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("[M+35Cl]-", "[M+Cl]-"),
        ("[M+(79Br)]-", "[M+Br]-"),
        ("[M+7Li]+", "[M+Li]+"),
        ("(M+H)+", "[M+H]+"),
        ("M+2H]", "[M+2H]2+"),
        ("[M-H]-/[M-Ser]-", "[M-H]-"),
        ("[M-H-/M-Ser]-", "[M-H]-"),
        ("[M-H-/M-Ser]", "[M-H]-"),
    ],
)
def test_further_spellings_of_libraries(written, meant):
    assert parse_adduct(written) == parse_adduct(meant)


@pytest.mark.parametrize("notation", ["[M+Cl37]-", "[M+56Fe-H]+", "[M+H+C13]+"])
def test_an_isotopes_mass_number_is_never_read_as_a_count(notation):
    with pytest.raises(InputError, match="may be an isotope"):
        parse_adduct(notation)
