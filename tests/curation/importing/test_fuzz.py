import csv
import io
import os
import random

import pytest

from curation.models import DescriptorSet, Measurement, Solvent, SystemParameters

JUNK = [
    "",
    "-",
    "0",
    "-1",
    "1e99",
    "1e-320",
    "1e308",
    "-123",
    "<1",
    "1 ± 1e99",
    "yes",
    "wet",
    "air",
    "O",
    ".",
    "+.",
    "\0",
]
JUNK += ["[Na+].[Cl-]", "x" * 1100, "[1]", "{solvent}", "9" * 30, "2 K", "log", "ionic liquid", "tissue", "²", "a\nb"]
TABLES = {
    "smiles,cas,name,other_id,E,V,L,method,reference,doi,year": "CCO,64-17-5,ethanol,a,0.2,0.4,1,,A,10.1000/a,2000",
    "smiles,solvent,solvent_kind,against,wet,value,unit,temperature,uncertainty": "CCO,CCCCCC,,water,no,2,K,25,0.1",
    "smiles,solvent,gamma,VP (Pa),molar volume,T,uncertainty,also_in": "CCO,CCCCCC,2,7000,130,25,0.1,B [train]",
    "smiles,property,value,unit,state,qualifier,outlier,reported_value": "CCO,log_s,2,mg/L,liquid,<,no,2",
    "smiles,log Kow,mp,H (Pa m3/mol),uncertainty": "CCO,1,2,3,0.1",
    "name,solvent,against,form,e,s,a,b,v,l,c,n,rmse,covariance": "a,CCCCCC,air,,,1,1,1,1,1,1,9,0.1,",
    "name,kind,smiles,cation,anion,wet,state,per_kilogram": "hexane,liquid,CCCCCC,,,no,liquid,no",
    "id,snapshot,smiles,property,value,unit,uncertainty,reference,doi": "1,1,CCO,odour,2,ppm,1,A,",
}


@pytest.mark.parametrize("header", TABLES)
def test_any_cell_gives_a_valid_record_or_a_reason(load, monkeypatch, header):
    monkeypatch.setattr("curation.chemistry.opsin.has_java", lambda: False)
    rng, text, count = random.Random(1), io.StringIO(), int(os.environ.get("FUZZ_RUNS", 80))
    good = TABLES[header].split(",")
    rows = [[rng.choice(JUNK) if rng.random() < 1.5 / len(good) else cell for cell in good] for _ in range(count)]
    csv.writer(text).writerows([header.split(","), good, *rows])
    report = load(text.getvalue())
    assert len({verdict.row for verdict in report.verdicts}) == 1 + sum(map(any, rows))
    assert report.verdicts[0].outcome == "new"
    assert all(verdict.reason for verdict in report.verdicts if verdict.outcome == "refused")
    for model in (Solvent, DescriptorSet, SystemParameters, Measurement):
        for record in model.objects.filter(batch__source=""):
            record.clean_fields(exclude=[link.name for link in model.links()])
