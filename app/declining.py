"""Saying why a question was not answered."""

import numpy as np

from app.reply import Node, Reply
from kg.linking.loose_ends import is_marked
from kg.linking.mentions import Match, Mentions
from kg.readings.wording import in_words
from kg.text import FUNCTION_WORDS, stem
from models.candidates import Candidates
from models.reader import Reader

_SUGGESTIONS = 3
_NEAR = 0.45  # cosine


def decline(reader: Reader, mentions: Mentions, candidates: Candidates, confidence: float) -> Reply:
    reply = Reply(status="abstained", answer="", confidence=confidence)
    doubt, best = candidates.doubt, next(iter(candidates.ranked), None)
    state = doubt.draft.state if doubt else None
    if name := _unknown_name(reader, mentions):
        reply.suggestions = _near_names(reader, name)
        hint = (
            f" Near names: {', '.join(node.label for node in reply.suggestions)}."
            if reply.suggestions
            else ""
        )
        reply.answer = f'The graph has nothing named "{name}".{hint}'
    elif best and not doubt:
        reply.reading = in_words(reader.schema, best.state.reading)
        reply.answer = (
            f"The question could not be read with confidence. The likeliest reading is: {reply.reading}."
        )
    elif doubt and state:
        word = mentions.words[doubt.focus].folded
        asked = f'"{word}"' if word and word not in FUNCTION_WORDS else "what is asked"
        reply.answer = (
            f"The graph has no relation that matches {asked} for {in_words(reader.schema, state.reading)}."
        )
    elif any(anchor.match is Match.EXACT for anchor in mentions.anchors):
        reply.answer = "The question asks about something that the graph does not describe."
    else:
        reply.answer = "The question does not seem to be about anything in this graph."
    return reply


def _unknown_name(reader: Reader, mentions: Mentions) -> str:
    """The first run of name-like words that is not, as a whole, a name in the graph."""
    words = mentions.words
    known = {i for i, word in enumerate(words) if stem(word.folded) in reader.linker.schema_stems}
    known |= {i for anchor in mentions.anchors for i in anchor.span}
    name_like = [
        is_marked(words, i) or (word.folded.isalpha() and not reader.embedder.is_common(word.folded))
        for i, word in enumerate(words)
    ]
    start = next((i for i in range(len(words)) if name_like[i] and i not in known), None)
    if start is None:
        return ""
    stop = start + 1
    while start and name_like[start - 1]:
        start -= 1
    while stop < len(words) and name_like[stop]:
        stop += 1
    return mentions.text(range(start, stop))


def _near_names(reader: Reader, name: str) -> list[Node]:
    schema = reader.schema
    terms = np.array(
        [t for t, cosine in reader.neighbours([name], _SUGGESTIONS)[0] if cosine > _NEAR], np.int64
    )
    nodes = []
    for term in terms[:, None]:
        named = [
            node
            for label in schema.names.standard
            for node in schema.snapshot.edges.follow(term, label, True)[1]
        ]
        nodes.append(int(named[0] if named else term[0]))
    return [Node.of(schema, node) for node in dict.fromkeys(nodes)]
