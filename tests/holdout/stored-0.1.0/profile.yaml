schema_version: 1
name: mine
molecules: 2
columns:
  instrument_type: ["*timsTOF*"]
adducts:
  ["[M+H]+", "[M+NH4]+", "[M-H2O+H]+", "[M-2H2O+H]+", "[M+Na]+", "[M+K]+",
   "[M-H]-", "[M-H2O-H]-", "[M+CH2O2-H]-", "[M+Cl]-"]
mass: [157, 1160]
np_likeness_at_least: 0
merged_collision_energies: true
spectra: {least: 1, median: 3, most: 16}
