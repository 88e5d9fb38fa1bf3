import base64
import gzip
import json
import re
import shutil

import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest

import casmi_spec


def test_the_workbook_keeps_text_as_text(cli, engines, tmp_path):
    assert cli("annotate", *engines, "-o", tmp_path / "out.xlsx").status == 0
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert sheet.freeze_panes and sheet.auto_filter.ref
    assert [(cell.value, cell.data_type) for cell in sheet[5][:3]] == [("007", "s"), (2, "n"), ("=1+1", "s")]


def test_csv_holds_no_formula_and_parquet_holds_the_table(cli, engines, tmp_path):
    for name in ("out.csv", "out.parquet"):
        assert cli("annotate", *engines, "-o", tmp_path / name, "--json").json["n_features"] == 3
    assert pq.read_table(tmp_path / "out.parquet").equals(casmi_spec.annotate(engines).to_arrow())
    row = pd.read_csv(tmp_path / "out.csv", dtype={"molecule_id": str}).iloc[3]
    assert (row["molecule_id"], row["name"], row["sirius_score"]) == ("007", "'=1+1", -90)


def test_cytoscape_gets_one_row_for_each_feature(cli, engines, tmp_path):
    cli("annotate", *engines, "-o", tmp_path / "out.csv", "--cytoscape", tmp_path / "nodes.tsv")
    nodes = pd.read_csv(tmp_path / "nodes.tsv", sep="\t", dtype=str, keep_default_na=False)
    assert list(nodes.iloc[:, :2].to_dict("list").items()) == [
        ("shared name", ["2", "007", "10"]),
        ("compound_name", ["Caffeine", "Maleic acid", ""]),
    ]


@pytest.mark.parametrize("option", ["-o", "--cytoscape", "--table"])
def test_no_output_replaces_an_input(cli, engines, tmp_path, option):
    hits = engines[1].rename(tmp_path / "hits.csv")
    before = hits.read_bytes()
    ran = cli("annotate", f"gnps:{hits}", "-o", tmp_path / "out.csv", option, hits)
    assert (ran.status, hits.read_bytes()) == (2, before)
    assert "is also an input" in ran.stderr


@pytest.fixture
def page(cli, engines, tmp_path):
    assert cli("annotate", *engines, "-o", tmp_path / "out.csv", "--html", tmp_path / "page.html").status == 0
    return tmp_path / "page.html"


def test_the_page_holds_the_table_and_fetches_nothing(page):
    html = page.read_text(encoding="utf-8")
    data = json.loads(gzip.decompress(base64.b64decode(re.search('id="annotations">(.*?)<', html)[1])))
    assert data["columns"]["molecule_id"] == ["2", "2", "007", "007", "10"]
    assert all(data["sketches"][smiles] for smiles in data["columns"]["smiles"][:4])
    assert "default-src 'none'" in html and "Isocaffeine" not in html


@pytest.fixture
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("this needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("--headless", "--no-sandbox", "--disable-background-networking", "--window-size=1400,900"):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as opened:
        opened.implicitly_wait(20)
        yield opened


def test_the_page_sorts_filters_and_opens_in_a_browser(page, browser):
    def found(selector):
        return browser.find_elements("css selector", selector)

    def ids():
        return [cell.text for cell in found("#features td:first-child")]

    browser.get(page.as_uri())
    assert ids() == ["2", "007", "10"]
    assert [title.text for title in found("#feature h3")] == ["1. Caffeine", "2. <b>Isocaffeine</b></script>"]
    assert len(found("#feature article:first-of-type svg path")) == 15
    mass = next(button for button in found("#features th button") if button.text == "m/z")
    mass.click()
    mass.click()
    assert ids() == ["007", "2", "10"]
    found("#features tbody tr")[0].click()
    assert "Fumaric acid" in found("#feature .warning")[0].text
    next(option for option in found("#kind option") if option.text == "level 2a").click()
    assert ids() == ["007"]
    found("#kind option")[0].click()
    found("#search")[0].send_keys("ISOCAF")
    assert ids() == ["2"]
    assert browser.get_log("browser") == []
