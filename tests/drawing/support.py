"""What a reader does on the report's page."""

import islands

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


def learned(data, **settings):
    return islands.learn(data, address="none", **settings)


def words(page, selector):
    return " ".join(page.inner_text(selector).replace("\N{MINUS SIGN}", "-").split())


def rows_of(page, table):
    """Also those that a long table has folded away."""
    return page.locator(f"{table} tbody tr").evaluate_all(
        "(rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim()))"
    )


def suppose(page, result, name, value):
    page.select_option("#asking > select", str(result.variables.index(name)))
    if name in result.network.continuous:
        page.fill("#asking input", str(value))
        page.press("#asking input", "Enter")
    else:
        page.select_option("#asking label select", label=str(value))
    wait_for_answers(page)


def wait_for_answers(page):
    page.wait_for_selector("#what-if:not([aria-busy])", state="attached")
