"""The whole case as JSON, and the schema that describes it."""

import json

from codecourt.record import Case


def render_json(case: Case) -> str:
    # As ASCII, no control or bidi character from the target reaches a terminal that shows the JSON.
    return case.model_dump_json(indent=2, ensure_ascii=True) + "\n"


def case_schema() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Case.model_json_schema()}
    # Every field is written, defaults too, and a reader may rely on that.
    for record in (schema, *schema["$defs"].values()):
        if "properties" in record:
            record["required"] = list(record["properties"])
    return json.dumps(schema, indent=2) + "\n"
