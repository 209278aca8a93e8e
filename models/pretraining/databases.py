"""Questions over graphs mapped from databases. Each one's SPARQL tells a right reading from a lucky one."""

import json
import re
from collections.abc import Iterator
from math import inf
from pathlib import Path

from kg.linking.mentions import Anchor, Number
from kg.ontology import Hop
from kg.rdf import read_file
from kg.readings.tokens import Op, Token
from kg.schema import Schema
from kg.snapshot import Snapshot
from models.embedder import Embedder
from models.reader import Reader
from models.scorer.drafts import Draft
from models.scorer.features import Problem
from models.training.gold import Gold

_NEEDED_BONUS = 3.0
# An operator is barred unless the query matches its pattern.
_SIGNS = {
    Op.COUNT: r"^SELECT \(?count",
    Op.TOTAL: r"^SELECT \(?sum",
    Op.MEAN: r"^SELECT \(?avg",
    Op.MAX: r"DESC.*LIMIT|max\(",
    Op.MIN: r"ORDER BY (?!DESC).*LIMIT|min\(",
    Op.ABOVE: r" > ",
    Op.AT_LEAST: r" >= ",
    Op.BELOW: r" < ",
    Op.AT_MOST: r" <= ",
    Op.EQUAL: r" = '?[\d(]",
    Op.NOT: r"NOT |MINUS|!=|!\w",
    Op.OR: r"\|\||UNION",
    Op.AVERAGE: r"avg\(",
    Op.MEAN_OF: r"avg\(.*GROUP BY|GROUP BY.*avg\(",
    Op.SUM_OF: r"sum\(.*GROUP BY|GROUP BY.*sum\(",
    Op.COUNT_OF: r"GROUP BY",
    Op.FREQUENCY: r"GROUP BY",
}
_ONE_FOR_ONE = (Op.COUNT, Op.TOTAL, Op.MEAN, Op.MAX, Op.MIN, Op.ABOVE, Op.BELOW, Op.AT_LEAST, Op.NOT, Op.OR)


class Hinted(Gold):
    """Accepts only readings that use what the query uses."""

    def __init__(self, problem: Problem, answers: list[str], sparql: str) -> None:
        schema = problem.grammar.schema
        super().__init__(schema, answers)
        query = sparql[sparql.index("SELECT") :].replace("\\", "")
        signed = {op for op, sign in _SIGNS.items() if re.search(sign, query, re.IGNORECASE)}
        self._operators = signed.intersection(_ONE_FOR_ONE)
        self._texts = {text.casefold().strip() for text in re.findall(r"!?= '([^']*[A-Za-z][^']*)'", query)}
        self._numbers = {float(n) for n in re.findall(r"(?:[<>]=?|=) '?(\d+(?:\.\d+)?)\b(?!-)", query)}
        tested = re.findall(
            r"\?T\d+_(\w+) [<>]|ORDER BY \w+ \(\?T\d+_(\w+)\) +LIMIT|(?:sum|avg)\( \?T\d+_(\w+)", query
        )
        self._columns = {"".join(found) for found in tested}
        self._barred: set[Token] = {*(_SIGNS.keys() - signed), Op.OTHERS, Op.VERSUS, Op.PERCENT}
        self._barred.update(t for t in problem.tokens if not self._is_in(query, schema, t))
        self._needed = [t for t in problem.tokens if isinstance(t, Anchor | Number) or t in self._operators]

    def bonuses(self, draft: Draft) -> dict[Token, float]:
        fresh = {token: _NEEDED_BONUS for token in self._needed if token not in draft.tokens}
        return fresh | super().bonuses(draft) | dict.fromkeys(self._barred, -inf)

    def accepts(self, draft: Draft) -> bool:
        texts = {token.text.casefold().strip() for token in draft.tokens if isinstance(token, Anchor)}
        numbers = {token.value for token in draft.tokens if isinstance(token, Number)}
        complete = self._operators <= set(draft.tokens) and self._texts <= texts and self._numbers <= numbers
        columns = {
            self._schema.terms.value(t.predicate).rpartition("#")[2]
            for t in draft.tokens
            if isinstance(t, Hop)
        }
        return complete and self._columns <= columns and super().accepts(draft)

    def _is_in(self, query: str, schema: Schema, token: Token) -> bool:
        if isinstance(token, Anchor):
            return token.text.casefold().strip() in self._texts
        if isinstance(token, Op | Number):
            return True
        name = schema.terms.value(token[0]).rpartition("/")[2]
        return re.search(rf":{re.escape(name)}\b", query) is not None


def database_reader(folder: Path, embedder: Embedder) -> Reader:
    return Reader(Snapshot.of(read_file(folder / "graph.ttl.gz").triples()), embedder)


def database_questions(folder: Path, reader: Reader) -> Iterator[tuple[Problem, Hinted]]:
    """Each question, and its rewording with synonyms where there is one."""
    for line in (folder / "train.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        for question in dict.fromkeys([row["question"], row.get("question_syn") or row["question"]]):
            problem = reader.pose(reader.link(question))
            yield problem, Hinted(problem, row["answers"], row["sparql"])
