import json

from jsonschema import Draft202012Validator

from codecourt.record import Case
from codecourt.reports import render
from codecourt.reports.json import case_schema
from tests.reports.cases import case_that_says


def test_a_full_case_matches_the_schema_and_reads_back_the_same():
    case = case_that_says("caf\u00e9 \U0001f4da")
    report = render(case, "json")
    schema = json.loads(case_schema())
    Draft202012Validator.check_schema(schema)
    Draft202012Validator(schema).validate(json.loads(report))
    assert Case.model_validate_json(report) == case


def test_the_schema_promises_every_field_that_is_written():
    report = json.loads(render(case_that_says("words"), "json"))
    schema = json.loads(case_schema())
    assert schema["required"] == list(report)
    assert schema["$defs"]["Finding"]["required"] == list(report["findings"][0])
