"""Regulators' names for drugs, on a made-up vocabulary."""

import pandas as pd
import pytest

from kgsparql.sources.catalogue.drugs import DrugIndex

VOCABULARY = [
    ("DB1", "", "Imatinib", "Imatinibum | STI"),
    ("DB2", "", "Hydrocortisone", "Cortisol | STI"),
    ("DB3", "", "Hydrocortisone acetate", ""),
    ("DB4", "", "Fluticasone", ""),
    ("DB5", "", "Fluticasone propionate", ""),
    ("DB6", "", "Zinc", ""),
    ("DB7", "", "Sodium", ""),
    ("DB8", "", "Burosumab", ""),
    ("DB9", "DB90", "Insulin human", ""),
    ("DB10", "", "Epoetin", ""),
]
TABLES = {
    "drugbank-vocabulary": pd.DataFrame(
        VOCABULARY, columns=["DrugBank ID", "Accession Numbers", "Common name", "Synonyms"]
    ).assign(**{"UNII": "", "Standard InChI Key": ""}),
    "repodb": pd.DataFrame(
        {"drug_id": ["DB5", "DB90"], "drug_name": ["Fluticasone Propionate", "Insulin Regular"]}
    ),
    "chembl-names": pd.DataFrame({"identifier": ["CHEMBL1"], "name": ["IMATINIB MESYLATE"]}),
    "drugcentral-identifiers": pd.DataFrame(
        {"ID_TYPE": ["ChEMBL_ID"], "IDENTIFIER": ["CHEMBL2"], "DRUG_NAME": ["cortisol"]}
    ),
    "mechanism-chembl-ids": pd.DataFrame({"chembl_id": ["CHEMBL3"], "id": ["0"]}),
    "mechanism-drugbank-ids": pd.DataFrame({"drugbank_id": ["DB3"], "id": ["0"]}),
}


@pytest.mark.parametrize(
    ("text", "drug"),
    [
        (" IMATINIB MESYLATE", "DB1"),
        ("hydrocortisone sodium succinate", "DB2"),
        ("DB3", "DB2"),
        ("imatinib S-malate", "DB1"),
        ("imatinib triphosphate", ""),
        ("burosumab-twza", "DB8"),
        *[("CHEMBL1", "DB1"), ("CHEMBL2", "DB2"), ("CHEMBL3", "DB2")],
        # repoDB's drugs keep their identifiers.
        *[("FLUTICASONE PROPIONATE", "DB5"), ("insulin human", "DB90"), ("DB9", "DB90")],
        *[(text, "") for text in ("zinc acetate", "sodium chloride", "epoetin-alfa", "STI", "")],
    ],
)
def test_a_name_finds_its_parent_drug_or_none(text, drug):
    assert DrugIndex(TABLES.get).find(text) == drug
