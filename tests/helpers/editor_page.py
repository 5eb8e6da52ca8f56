"""Page object for the system editor."""

from playwright.sync_api import expect

from tests.helpers.browser import click_button


class EditorPage:
    def __init__(self, page):
        self.page = page

    def choose_starter(self, starter_id):
        self.page.locator(f'#chooser [data-system="{starter_id}"]').click()
        self.wait_for_preview()

    def open_file(self, text):
        self.page.locator("#file").set_input_files(
            {"name": "rules.toml", "mimeType": "text/plain", "buffer": text.encode()}
        )
        self.wait_for_preview()

    def download_file(self):
        with self.page.expect_download() as download:
            click_button(self.page, "Save to a file")
        return download.value.path().read_text(encoding="utf-8")

    def wait_for_preview(self):
        expect(self.page.locator("#preview:not([aria-busy])")).to_be_visible()

    def get_action(self, name):
        return self.page.get_by_role("region", name=f"Action {name}", exact=True)

    def get_row(self, action_name, row_number):
        return self.get_action(action_name).get_by_role("group", name=f"Row {row_number}")

    def get_chart(self, action_name):
        return self.page.get_by_role("list", name=f"Outcomes of {action_name}").get_by_role("listitem")
