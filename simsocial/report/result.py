"""The plain report of any result."""

from simsocial.report.page import Page
from simsocial.results.result import Result


def result_page(result: Result) -> Page:
    """The findings, the cautions and every table: for a study that has no figures of its own."""
    page = Page.of(result)
    for name, table in result.tables.items():
        page.section(name.replace("_", " ").capitalize())
        page.table(table)
    return page
