"""Small pages, read and printed, for the tests of `derive.reading.candidates`."""

from derive.maths.algebra.printing import plain
from derive.reading.candidates.page import read_page
from derive.text.documents import read_text


def page_of(text, format="markdown", **options):
    return read_page(read_text(text, format), **options)


def links_of(page):
    return [link for chain in page.chains for link in chain.links]


def last_link(text, **options):
    return links_of(page_of(text, **options))[-1]


def side_of(latex, before=""):
    return last_link(f"{before}\n\n$$ {latex} $$").right


def term_of(latex, before=""):
    side = side_of(latex, before)
    assert side.term is not None, side.problem
    return side.term


def rows_of(text, **options):
    links = links_of(page_of(text, **options))
    return [f"{link.left.latex} {link.relation} {link.right.latex}" for link in links]


def traits_at(text, name, chain=-1):
    """The traits of the symbol that prints as `name`, where the chain stands."""
    found = page_of(text).chains[chain]
    sides = [side for link in found.links for side in (link.left, link.right) if side.term]
    symbol = next(s for side in sides for s in side.term.symbols if plain(s) == name)
    return set(found.assumptions.stated(symbol))
