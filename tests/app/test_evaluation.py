import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.evaluation import Figures, judge, summarise
from app.reply import Evidence, Node, Reply
from kg.errors import BadInput
from models.questions import Labelled, answer_key, read_questions


def node(label):
    return Node(value=f"http://example.org/{label.encode().hex()}", label=label)


def reply(*labels, evidence=()):
    triples = [Evidence(subject=node("s"), predicate=node("p"), object=node(label)) for label in evidence]
    return Reply(status="answered", answer="", answers=list(map(node, labels)), evidence=triples)


@given(st.sets(st.sampled_from("abcdef"), min_size=1), st.lists(st.sampled_from("abcdef"), unique=True))
def test_f1_is_that_of_the_sets_and_only_the_first_answer_hits(gold, answers):
    verdict = judge(gold, reply(*answers), 0)
    assert verdict.f1 == pytest.approx(2 * len(gold & set(answers)) / (len(gold) + len(answers)))
    assert verdict.hit == bool(gold & set(answers[:1]))


def test_a_resource_matches_by_iri_or_label_and_a_literal_by_value_alone():
    assert judge([node("Petrel").value], reply("Petrel"), 0).hit
    assert judge([" PETREL "], reply("Petrel"), 0).hit
    assert not judge(["Petrel"], reply("Storm Petrel"), 0).hit
    literal = Reply(status="answered", answer="", answers=[Node(value="48.0", label="tall")])
    assert judge(["48"], literal, 0).hit
    assert not judge(["tall"], literal, 0).hit


def test_with_no_gold_answer_only_silence_is_right():
    assert (judge([], reply(), 0).f1, judge([], reply("a"), 0).f1) == (1, 0)


def test_figures():
    verdicts = [judge(["a"], reply("a", evidence="abc"), 10), judge(["a"], reply(evidence="b"), 30)]
    assert summarise(verdicts) == Figures(
        questions=2,
        hit1=0.5,
        f1=0.5,
        answered=0.5,
        evidence_recall=0.5,
        evidence_triples=2,
        p50_ms=30,
        p95_ms=30,
    )


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Amber  Sea", "amber sea", True),
        ("He\u0301ron\u00a0Spit", "h\u00e9ron spit", True),
        ("1e3", "1000.0", True),
        ("0.33333333", "0.333333", True),
        ("0.33333", "0.333333", False),
        ("9007199254740993", "9007199254740992", False),
        ("1e999999999", "Infinity", False),
    ],
)
def test_answer_keys(one, other, same):
    assert (answer_key(one) == answer_key(other)) is same


def test_reading_a_question_file(tmp_path):
    file = tmp_path / "q.jsonl"
    lines = [
        '{"question": "How many?", "answers": [3, true, "x"], "id": 7}',
        "",
        '{"question": "Which?", "answers": ["a"], "triples": [["a", "b", 2]], "choices": ["a", "c"]}',
    ]
    file.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert read_questions(file) == [
        Labelled("How many?", ("3", "true", "x")),
        Labelled("Which?", ("a",), (("a", "b", 2),), ("a", "c")),
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "Invalid JSON"),
        ('[{"question": "Who?", "answers": ["a"]}]', ".*Each line must be one JSON object"),
        ('{"question": "Why?"}', "answers: Field required"),
        ('{"question": "Why?", "answers": "a"}', "answers: "),
        ('{"question": " ", "answers": ["a"]}', "question: "),
    ],
)
def test_a_bad_question_file_is_refused_by_line(tmp_path, line, cause):
    file = tmp_path / "q.jsonl"
    file.write_text('{"question": "Who?", "answers": ["a"]}\n\n' + line)
    with pytest.raises(BadInput, match=f"line 3: {cause}"):
        read_questions(file)
