import numpy as np
import pytest
from pyoxigraph import BlankNode, Literal, NamedNode

from kg.snapshot import Snapshot
from kg.terms import Terms

NAN = float("nan")


@pytest.mark.parametrize(
    ("written", "number", "date"),
    [
        ("007", 7, NAN),
        ("-.5e2", -50, NAN),
        ("3.", 3, NAN),
        ("1e999", NAN, NAN),
        ("1_000", NAN, NAN),
        ("12 ", NAN, NAN),
        ("nan", NAN, NAN),
        ("", NAN, NAN),
        ("2020-03-04", NAN, 20200304000000),
        ("2020-03-04T05:06:07+02:00", NAN, 20200304050607),
        ("2020-03-04 05:06", NAN, 20200304000000),
    ],
)
def test_numbers_and_dates_are_read_from_the_lexical_form(written, number, date):
    terms, first = Terms([Literal(written)]), np.array([0])
    np.testing.assert_equal([terms.numbers(first)[0], terms.dates(first)[0]], [number, date])
    assert terms.is_text(first)[0] == (np.isnan(number) and np.isnan(date))


def test_terms_keep_their_ids_as_more_arrive():
    terms = Terms([NamedNode("http://x.test/hasPart")])
    terms.extend([BlankNode("b")])
    terms.extend([Literal("chat", language="fr"), Literal("chat")])
    ids = np.arange(len(terms))
    assert [terms.value(i) for i in ids] == ["http://x.test/hasPart", "_:b", "chat", "chat"]
    assert [terms.text(i) for i in ids] == ["has Part", "", "chat", "chat"]
    assert terms.is_literal(ids).tolist() == [False, False, True, True]
    assert terms.is_blank(ids).tolist() == [False, True, False, False]
    assert (terms.find(Literal("chat")), terms.find(Literal("dog"))) == (3, None)


def test_a_snapshot_holds_each_triple_once():
    a, p = NamedNode("x:a"), NamedNode("x:p")
    snapshot = Snapshot.of([(a, p, Literal("1")), (a, p, Literal("1")), (a, p, a)])
    assert snapshot.edges.triples().tolist() == [[0, 1, 0], [0, 1, 2]]
    assert len(Snapshot.of([]).edges) == 0
