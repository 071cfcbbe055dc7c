import json

import pytest
from helpers import ROOT

from gwob_jax import GwobWarning, InputError, generate_catalog, load_catalog, make
from gwob_jax.files.values import as_cents
from gwob_jax.shop.catalog.phrases import contains, phrase_of, words_of
from gwob_jax.shop.catalog.plain_files import catalog_file_text
from gwob_jax.shop.catalog.search import SearchEngine

CSV = 'id,title,price,color,features\nA,Café Mug,1299.00,red|blue,Tall\nB,"Pot, large",19.99,,\n'
RECORDS = [
    {
        "id": "A",
        "title": "Café Mug",
        "price": 1299,
        "options": {"Color": ["red", "blue"]},
        "features": ["Tall"],
    },
    {"id": "B", "title": "Pot, large", "price": 19.99},
]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("c.csv", CSV.encode()),
        ("c.csv", CSV.replace("\n", "\r\n").encode("utf-8-sig")),
        ("c.csv", CSV.replace("1299.00", '"$1,299.00"').encode()),
        (
            "c.txt",
            "Price\t Title \tID\tOption: Color\tFeatures\n"
            "1299\tCafé Mug\tA\tred | blue\tTall\n19.99\tPot, large\tB\n".encode("utf-16"),
        ),
        (
            "c.csv",
            "Our range;;\n\nID;TITLE;PRICE;COLOR;FEATURES\n"
            "A;Café Mug;1.299,00;red|blue;Tall\n;;;;\nB;Pot, large;19,99 €;;\n".encode(),
        ),
        (
            "c.csv",
            "id;title;price;color;features\nA;Cafe\u0301 Mug;1.299;red|blue;Tall\nB;Pot, large;19,99;;\n".encode(),
        ),
        ("c.jsonl", "\n".join(map(json.dumps, RECORDS)).encode()),
    ],
    ids=["clean", "bom and crlf", "dollars", "tabs", "semicolons", "mark from the column", "json lines"],
)
def test_catalogues_as_people_save_them(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert load_catalog(tmp_path / name).products == load_catalog(RECORDS).products


@pytest.mark.parametrize(
    ("text", "cents"),
    [
        ("$1,299.00", 129900),
        ("1.299,00", 129900),
        ("19,99 €", 1999),
        ("1 299,5", 129950),
        ("$1,200", 120000),
        ("USD 7", 700),
        ("3.599E+01", 3599),
        ("３５．９９", 3599),
        (0.29, 29),
    ],
)
def test_prices(text, cents):
    assert as_cents(text) == cents


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,title,price\nA,,3\n", r"line 2 \('A'\): has no title"),
        ("title,price\nMug,3\nPot,cheap\n", r"line 3 \('Pot'\): the price 'cheap' cannot be read"),
        ("title,price\nMug,1.299\n", "line 2 .*ambiguous"),
        ("title,price\nMug,1.299\nPot,2.50\n", "line 2 .*ambiguous; .* as in 1299.00"),
        ("title;price\nBell;9,99\nBike;1,290\n", "line 3 .*ambiguous; .* as in 1290,00"),
        ("title,price\nMug,1.2995\n", "line 2 .*not a whole number of cents"),
        ("title,price\nMug,-3\n", "cannot be read"),
        ("title,price\nMug,19,99\n", "line 2: 3 cells under 2 columns"),
        ("title,price,size\nMug,19,99,\n", "line 2: 4 cells under 3 columns"),
        ('title,price\n"Mug,3\nPot,4\n', "line 2: a quoted cell"),
        ("id,title,price\nA,Mug,3\na,Pot,4\n", "line 3 .*id of an earlier product"),
        ("title,cost\nMug,3\n", "header"),
        pytest.param("title,price\nMug\0,3\n", "line 2: has a NUL", id="nul"),
        pytest.param("title,price" + ", " * 50_000 + ",color\nMug,3\n", "line 1: .*past the limit", id="long header"),
        (
            '{"products": [{"title": "Mug", "price": 3}], "goals": [{"instruction": "mug", "product": "X"}]}',
            "goal 0: no product has the id 'X'",
        ),
    ],
)
def test_a_bad_catalogue_is_refused_with_the_place_and_cause(tmp_path, text, cause):
    (tmp_path / "bad.txt").write_text(text)
    with pytest.raises(InputError, match=rf"bad\.txt: .*{cause}"):
        load_catalog(tmp_path / "bad.txt")


def test_more_options_than_fit_names_the_product():
    with pytest.raises(InputError, match=r"product BIG has 60 options .* raise max_elements to 73"):
        make("Shop-v0", catalog=[{"id": "BIG", "title": "Sock", "price": 1, "size": list(range(60))}])


def test_columns_that_are_not_read_are_reported():
    with pytest.warns(GwobWarning, match="descripton"):
        load_catalog([{"title": "Mug", "price": 1, "descripton": "Tall"}])


def test_the_generator_writes_the_bundled_catalogue():
    catalog = generate_catalog()
    assert catalog_file_text(catalog) == (ROOT / "designs" / "catalog.json").read_text(encoding="utf-8")
    assert (load_catalog().products, load_catalog().goals) == (catalog.products, catalog.goals)
    assert len(generate_catalog(7, seed=1).products) == 7


def test_whatever_is_judged_is_printed_and_some_of_it_only_on_a_tab():
    catalog, on_tabs = load_catalog(), 0
    for product in catalog.products:
        for label in map(phrase_of, (product.kind, *product.labels)):
            assert any(
                contains(words_of(text), label) for text in (product.title, product.description, *product.features)
            )
            on_tabs += not contains(words_of(product.title), label)
    assert on_tabs > len(catalog.products)


def test_held_out_goals_use_held_out_products():
    train, test = ({goal.product for goal in load_catalog().goals_of(split)} for split in ("train", "test"))
    assert len(test) == 60 and not train & test


def test_search_finds_accents_and_other_scripts():
    titles = ["Crème brûlée dish", "Кожаный кошелёк", "黑色真皮钱包", "Plain dishes"]
    engine = SearchEngine(load_catalog([{"title": title, "price": 1} for title in titles]).products)
    assert [engine(query, 5).tolist() for query in ("creme", "КОШЕЛЁК", "钱包", "dish", "the")] == [
        [0],
        [1],
        [2],
        [3, 0],
        [],
    ]


@pytest.mark.filterwarnings("ignore::gwob_jax.GwobWarning")
def test_webshops_files_load_and_the_seed_fixes_prices_and_budgets(webshop_file):
    first, again, other = (load_catalog(webshop_file, seed=seed) for seed in (0, 0, 1))
    assert (len(first.products), len(first.goals)) == (1000, 6910)
    assert (first.products, first.goals) == (again.products, again.goals)
    assert first.goals != other.goals
    assert len(load_catalog(webshop_file, human_goals=True).goals) == 13
