"""Catalogues as shops, spreadsheets and data frames export them."""

import gzip
import io
import warnings

import openpyxl
import pytest

from gwob_jax import GwobWarning, InputError, load_catalog
from gwob_jax.files.text import read_text


@pytest.fixture
def load(tmp_path):
    def load(data, name="shop.csv", **options):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return load_catalog(tmp_path / name, **options).products

    with warnings.catch_warnings(action="error", category=GwobWarning):
        yield load


def seen(products):
    return [(product.title, product.cents, dict(product.options)) for product in products]


@pytest.mark.parametrize(
    ("cell", "values"),
    [
        *((nothing, ()) for nothing in ("NaN", "nan", "#N/A", "<NA>", "None", "[]", "[nan]")),
        *(
            (two, ("S", "M"))
            for two in ("S,M", "S; M", "S | M", "['S', 'M']", "['S' 'M']", '["S","M"]', "('S', 'M')", "[S, M]")
        ),
        ("38,40", ("38", "40")),
        ("4,5,6", ("4", "5", "6")),
        ("10,5", ("10,5",)),
        ("0,75 l, 1,5 l", ("0,75 l", "1,5 l")),
        ("1,000 ml", ("1,000 ml",)),
        ("L (42, 44), XL", ("L (42, 44)", "XL")),
        ("red, white|None", ("red, white", "None")),
        ("['a, b', \"men's\", None]", ("a, b", "men's")),
    ],
)
def test_a_cell_of_options(load, cell, values):
    quoted = cell.replace('"', '""')
    assert load(f'title,price,size\nTee,5,"{quoted}"\n')[0].options.get("size", ()) == values


def test_nan_in_json_is_nothing(load):
    (product,) = load(
        '[{"title": "Tee", "price": 5, "kind": NaN, "size": NaN, "features": [NaN, "Soft, warm"]}]', "a.json"
    )
    assert (product.kind, product.options, product.features) == ("", {}, ("Soft, warm",))


@pytest.mark.parametrize(
    ("text", "name", "said", "products"),
    [
        ("sku,name,price\nA,Pot,2\nB,Can,3\n,Total:,5\n", "a.csv", "line 4: was left out", {"Pot": 200, "Can": 300}),
        ("sku,name,price\nA,Pot,2\nB,Can,3\nGrand total (2 items),,5\n", "a.csv", "sums up", {"Pot": 200, "Can": 300}),
        (
            'title\tprice\tdescription\nPot\t2\t"Tall\nCan\t3\t9"\n',
            "a.tsv",
            "line 2: a quote",
            {"Pot": 200, "Can": 300},
        ),
        ('title\tprice\n"Big" Pot\t2\n', "a.tsv", "line 2: a quote", {'"Big" Pot': 200}),
        ('title,price,description\nPot,2,"Tall\nCan,3,9"\n', "a.csv", "line 2: .*is a quote stray", {"Pot": 200}),
        ('{"products": [{"title": "Pot", "price": 2}], "golas": []}', "a.json", "not read: 'golas'", {"Pot": 200}),
        (
            '{"products": [{"title": "Pot", "price": 2}], "goals": [{"instruction": "pot", "budgt": 1}]}',
            "a.json",
            "goal 0: not read: 'budgt'",
            {"Pot": 200},
        ),
        (
            '[{"asin": "A", "name": "Pot", "price": null}, {"asin": "B", "name": "Can", "price": 3}]',
            "a.json",
            "no price",
            {"Can": 300},
        ),
        ("asin,name,price\nA,Pot,\nB,Can,3\n", "a.csv", "no price", {"Can": 300}),
        ('[{"asin": "A", "name": "Pot", "cost": 2}]', "a.json", "priced at 100.00", {"Pot": 10000}),
    ],
)
def test_what_is_in_doubt_is_said(load, text, name, said, products):
    with pytest.warns(GwobWarning, match=f"{name}: .*{said}"):
        assert {product.title: product.cents for product in load(text, name)} == products


def test_what_only_looks_doubtful_is_read_in_silence(load):
    text = (
        'id,title,price,description\nA,Bike,"$1,290","Light,\nand 2 gears"\nB,Bell,"9,99",\nC,Total,"4,50",A cereal\n'
    )
    assert seen(load(text)) == [("Bike", 129000, {}), ("Bell", 999, {}), ("Total", 450, {})]


@pytest.mark.parametrize("columns", ["Handle,Title,Body (HTML),Variant Price", "URL handle,Title,Description,Price"])
def test_shopify(load, columns):
    text = f"""{columns},Type,Option1 Name,Option1 Value,Option2 Name,Option2 Value
cap,Cap,<p>Soft &amp; <b>warm</b>.</p><style>p {{}}</style><p>Wool.</p>,12.00,Hat,Colour,"Red, faded",Size,S
cap,,,12.00,,,Blue,,S
cap,,,,,,,,
pin,Pin,,2.00,,Title,Default Title,,
"""
    cap, _ = products = load(text)
    assert seen(products) == [("Cap", 1200, {"colour": ("Red, faded", "Blue"), "size": ("S",)}), ("Pin", 200, {})]
    assert (cap.id, cap.kind, cap.description) == ("cap", "Hat", "Soft & warm. Wool.")
    with pytest.warns(GwobWarning, match="sums up"):
        assert load(text + "Total,,,26.00\n") == products
    with pytest.warns(GwobWarning, match=r"different prices, and got the lowest: \['Cap'\]"):
        assert load(text.replace(",,,12.00", ",,,9.00"))[0].cents == 900


def test_woocommerce(load):
    text = """ID,Type,SKU,Name,Sale price,Regular price,Categories,Parent,Attribute 1 name,Attribute 1 value(s)
8,variation,,Boot - 9,"40,5",50,,BOOT,Size,9
7,variable,BOOT,Boot,,,Shoes > Boots,,Size,"9, 9\\,5"
9,variation,,Boot - 9.5,,"40,50",,id:7,Size,"9\\,5"
10,simple,,Lace,,3,,,,
"""
    boot, _ = products = load(text)
    assert seen(products) == [("Boot", 4050, {"size": ("9", "9,5")}), ("Lace", 300, {})]
    assert (boot.id, boot.category) == ("BOOT", "Shoes › Boots")
    with pytest.raises(InputError, match="line 4: no row is the parent 'id:70'"):
        load(text.replace("id:7", "id:70"))


def test_google_merchant_as_a_table_and_as_a_feed(load):
    columns = ["id", "title", "price", "sale_price", "item_group_id", "color", "material"]
    rows = [
        ("1", "Mug - Red", "90.00 SEK", "80.00 SEK", "M", "Red", "Clay"),
        ("2", "Mug - Blue", "80.00 SEK", "", "M", "Blue", "Clay"),
    ]
    items = ("".join(f"<g:{tag}>{cell}</g:{tag}>" for tag, cell in zip(columns, row, strict=True)) for row in rows)
    feed = f'<rss xmlns:g="http://base.google.com/ns/1.0"><channel><item>{"</item><item>".join(items)}</item></channel></rss>'
    table = "\n".join(map("\t".join, [columns, *rows]))
    assert seen(load(table, "feed.txt")) == seen(load(feed, "feed.xml")) == [("Mug", 8000, {"color": ("Red", "Blue")})]


def test_a_workbook_and_gzip(load):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Range")
    for row in (["Our range"], [], ["Title", "Price", "Size"], ["Café Mug", 0.1 + 0.2, 38], ["Pot", 1299, None]):
        sheet.append(row)
    book.save(data := io.BytesIO())
    packed = gzip.compress("title,price,size\nCafé Mug,0.30,38\nPot,1299,\n".encode())
    assert (
        seen(load(data.getvalue(), "a.xlsx"))
        == seen(load(packed, "a.csv.gz"))
        == [("Café Mug", 30, {"size": ("38",)}), ("Pot", 129900, {})]
    )
    for broken, name in ((packed[:-9], "a.csv.gz"), (b"title,price", "a.xlsx"), (b"<rss>", "a.xml")):
        with pytest.raises(InputError, match=name):
            load(broken, name)


@pytest.mark.parametrize(("encoding", "title"), [("cp1251", "Кошелёк"), ("cp1250", "Łyżka")])
def test_a_file_that_is_not_unicode_needs_its_encoding_named(load, encoding, title):
    data = f"title,price\n{title},3\n".encode(encoding)
    assert load(data, encoding=encoding)[0].title == title
    with pytest.raises(InputError, match=r"line 2: is not UTF-8; .* --encoding"):
        load(data)
    with pytest.raises(InputError, match="line 2: is not utf-8"):
        load(data, encoding="utf-8")


def test_a_mark_or_a_name_gives_the_encoding_and_nothing_is_guessed(tmp_path):
    text, path = "title,price\nCafé – Größe €,9\n", tmp_path / "file"
    for marked in ("utf-8-sig", "utf-16", "utf-32"):
        path.write_bytes(text.encode(marked))
        assert read_text(path) == read_text(path, "cp1251") == text
    for unmarked in ("utf-16-le", "utf-16-be", "cp1252"):
        path.write_bytes(text.encode(unmarked))
        assert read_text(path, unmarked) == text
        with pytest.raises(InputError, match=r"line 2: is not UTF-8; .*--encoding"):
            read_text(path)
