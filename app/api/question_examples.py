"""The requests that the OpenAPI document shows. They work on the graph of `serve --example`."""

from typing import Any

from fastapi import Body

_BUILDER = "Which company built Gannet Rock Light?"
_PORTS = {
    "question": "What is the home port of Petrel?",
    "triples": [["Petrel", "home port", "Brinholm"], ["Halcyon", "home port", "Fennay"]],
}


def _shown(**examples: object) -> Any:
    return Body(
        openapi_examples={
            name: {"summary": name.replace("_", " ").capitalize(), "value": value}
            for name, value in examples.items()
        }
    )


QUESTION = _shown(
    a_question={"question": _BUILDER},
    a_follow_up={"question": "When was it founded?", "history": [{"question": _BUILDER}]},
)
BATCH = _shown(two_questions={"questions": [_BUILDER, "What is the population of Fennay?"]})
INLINE = _shown(a_question=_PORTS, with_choices=_PORTS | {"choices": ["Fennay", "Brinholm"]})
CHAT = _shown(a_question={"model": "example", "messages": [{"role": "user", "content": _BUILDER}]})
