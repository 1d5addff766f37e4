"""The whole case as JSON, and the schema that describes it."""

import json

from codecourt.record import Case


def render_json(case: Case) -> str:
    # As ASCII, no control or bidi character from the target reaches a terminal that shows the JSON.
    return case.model_dump_json(indent=2, ensure_ascii=True) + "\n"


def case_schema() -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | Case.model_json_schema(mode="serialization"), indent=2) + "\n"
