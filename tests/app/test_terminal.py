from app.reply import Evidence, Node, Reply
from app.terminal import show_reply


def node(label):
    return Node(value=label, label=label)


def test_a_reply_shows_its_reading_and_evidence(capsys):
    proof = Evidence(subject=node("Petrel"), predicate=node("type"), object=node("ship"), inferred=True)
    show_reply(
        Reply(
            status="answered",
            answer="Petrel",
            answers=[node("Petrel")],
            confidence=0.9,
            reading="every ship",
            evidence=[proof],
        )
    )
    assert capsys.readouterr().out.split("\n\n") == [
        "Petrel",
        "Read as (confidence 0.90):\n  every ship",
        "Evidence:\n  Petrel -[type]-> ship  (inferred)\n",
    ]


def test_blank_nodes_are_numbered(capsys):
    links = [("Petrel", "_:b7f3"), ("_:b7f3", "_:b90c")]
    proof = [Evidence(subject=node(s), predicate=node("has"), object=node(o)) for s, o in links]
    show_reply(Reply(status="answered", answer="yes", evidence=proof))
    assert capsys.readouterr().out.endswith("  Petrel -[has]-> _:1\n  _:1 -[has]-> _:2\n")


def test_answers_that_the_sentence_leaves_out_are_listed(capsys):
    show_reply(Reply(status="answered", answer="X and 2 more", answers=[node("X"), node("Y")], total=3))
    assert "Answers (2 of 3):\n  X\n  Y\n" in capsys.readouterr().out


def test_a_graphs_text_is_neither_markup_nor_a_terminal_command(capsys):
    rows = [[node("[/bold] :ship:"), None], [node("\x1b[2J"), node("21")]]
    show_reply(Reply(status="answered", answer="\x1b[2J", columns=["[name]", "length"], rows=rows))
    show_reply(Reply(status="answered", answer="\x1b[2J"))
    shown = capsys.readouterr().out
    assert "\x1b" not in shown
    assert "[name]" in shown
    assert "[/bold] :ship:" in shown
