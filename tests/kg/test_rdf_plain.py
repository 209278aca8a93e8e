import pytest
from pyoxigraph import Literal, NamedNode

from kg.errors import BadInput
from kg.rdf import plain_triples, read_body
from kg.terms import RDFS_LABEL

XSD = "http://www.w3.org/2001/XMLSchema#"
ROWS = [["Zoë", "works for", "Acme, Inc."], ["Zoë", "salary", "52000.50"]]


def name(encoded):
    return NamedNode(f"https://graphask.invalid/{encoded}")


def table(text, **options):
    return read_body(text.encode(), "text/csv", **options).triples()


def test_names_become_labelled_iris_and_iris_stay():
    person = NamedNode("http://e.test/Person")
    assert plain_triples([["AC/DC #1", "rdf:type", "http://e.test/Person"]]) == [
        (name("AC%2FDC%20%231"), NamedNode("http://www.w3.org/1999/02/22-rdf-syntax-ns#type"), person),
        (name("AC%2FDC%20%231"), RDFS_LABEL, Literal("AC/DC #1")),
    ]


@pytest.mark.parametrize(
    ("cell", "written", "datatype"),
    [
        (7, "7", "integer"),
        ("007", "007", "integer"),
        (1.5, "1.5", "decimal"),
        (1e30, "1e+30", "double"),
        (True, "true", "boolean"),
        ("2020-03-04", "2020-03-04", "date"),
        ("2020-03-04T05:06:07Z", "2020-03-04T05:06:07Z", "dateTime"),
        ("word " * 50 + "end", "word " * 50 + "end", "string"),
    ],
)
def test_values_become_literals(cell, written, datatype):
    assert plain_triples([["a", "b", cell]])[0][2] == Literal(written, datatype=NamedNode(XSD + datatype))


def test_a_number_that_is_also_a_subject_is_one_thing():
    triples = plain_triples([["Orwell", "wrote", 1984], ["1984", "rdfs:comment", "A novel"]])
    assert triples[0][2] == triples[1][0] == name("1984")
    assert triples[1][2] == Literal("A novel")


def test_names_that_look_the_same_are_one_thing():
    triple = plain_triples([["Zoe\u0308\u00a0B", "is", "Zoë  B"]])[0]
    assert triple[0] == triple[2]


@pytest.mark.parametrize(
    "row",
    [["a", "b"], "abc", ["a", "", "c"], ["a", "b", None], ["a", "b", float("nan")], ["\ud800", "b", "c"]],
)
def test_a_bad_triple_is_named(row):
    with pytest.raises(BadInput, match="triple 2"):
        plain_triples([["a", "b", "c"], row])


@pytest.mark.parametrize(
    "text",
    [
        'Zoë,works for,"Acme, Inc."\nZoë,salary,52000.50',
        '\ufeffS,PREDICATE,Object\r\n,,\r\nZoë, works for, "Acme, Inc."\r\n\r\nZoë,salary,"52,000.50",\r\n',
        "sep=;\nStaff list;;\n\nsubject;predicate;object\nZoë;works for;Acme, Inc.\nZoë;salary;52.000,50\n",
        'head\trelation\ttail\nZoë\tworks for\t"Acme, Inc."\nZoë\tsalary\t52000.50\n',
        ',object,subject,predicate,source\n0,"Acme, Inc.",Zoë,works for,HR\n1,52000.50,Zoë,salary,\n',
    ],
)
def test_tables_are_read_as_spreadsheets_save_them(text):
    assert table(text) == plain_triples(ROWS)


def test_json_rows_and_unnamed_tables_are_recognized():
    assert read_body(b'[["a", "b", 1]]').triples() == read_body(b"a;b;1").triples() == table("a,b,1")


def test_tab_separated_text_need_not_quote():
    assert table('"Weird Al" Yankovic\tplays\taccordion')[1][2] == Literal('"Weird Al" Yankovic')


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a;n;1,234\na;n;0,5\na;n;2.500", ["1.234", "0.5", "2500"]),
        ("a;n;1,234\na;n;0.5\na;n;2.500", ["1234", "0.5", "2.500"]),
        ('a,n,"1,234"\na,n,7\na,n,2.500', ["1234", "7", "2.500"]),
    ],
)
def test_a_tables_other_numbers_tell_what_a_comma_means(text, values):
    assert [o.value for _, _, o in table(text)[:3]] == values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;n;7\na;n;1,234", "line 2.*1234 or 1.234"),
        ("a,b,c\n\na,b,c,d", "line 3.*has 4"),
        ("a,b,c\na,b", "line 2.*has 2"),
        ('a,b,c\na,b,"open\na,b,c', "line 2.*quotation"),
    ],
)
def test_a_bad_row_is_named(text, message):
    with pytest.raises(BadInput, match=message):
        table(text)


def test_bad_rows_can_be_skipped():
    assert table("a,b,c\nd,e\n", skip_bad_lines=True) == table("a,b,c")


def test_another_encoding_is_named():
    with pytest.raises(BadInput, match="line 2 is not UTF-8"):
        read_body("a,b,c\nZoë,b,c".encode("cp1252"), "text/csv")
