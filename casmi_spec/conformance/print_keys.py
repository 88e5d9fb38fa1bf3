"""A key command that passes: `python -m casmi_spec.conformance.print_keys < smiles.txt`."""

import sys

import casmi_spec

if __name__ == "__main__":
    for line in sys.stdin:
        print(casmi_spec.key(line.strip()) or "")
