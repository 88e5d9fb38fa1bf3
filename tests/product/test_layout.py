import re
from collections import Counter

from tests.helpers import ROOT

SOURCE = ROOT / "casmi_spec"


def test_no_class_name_is_defined_twice():
    texts = (path.read_text(encoding="utf-8") for path in SOURCE.rglob("*.py"))
    uses = Counter(name for text in texts for name in re.findall(r"^class ([A-Z]\w*)", text, re.MULTILINE))
    assert [name for name, count in uses.items() if count > 1] == []


def test_the_tests_mirror_the_packages():
    packages = {path.parent.name for path in SOURCE.glob("*/__init__.py")}
    assert {path.parent.name for path in ROOT.glob("tests/*/test_*.py")} == packages | {"plugins", "product"}
