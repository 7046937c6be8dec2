"""A report open in the browser."""

DESKTOP = {"width": 1366, "height": 900}
PHONE = {"width": 360, "height": 740}

_FITTED = """() => [...document.querySelectorAll(".chart")].every(
    chart => chart.querySelector(".main-svg")?.getAttribute("width") == chart.clientWidth
)"""
_BLANK = """charts => charts.filter(chart => {
    const marks = [...chart.querySelectorAll(".js-line, .point")].map(mark => mark.getBBox());
    const titles = [...chart.querySelectorAll(".xtitle, .ytitle")].filter(t => t.textContent);
    return !marks.some(box => box.width || box.height) || titles.length < 2;
}).map(chart => chart.parentElement.id)"""


class Viewer:
    def __init__(self, page, file, size):
        self.page = page
        self.problems = []
        """Script errors, dialogs, console errors, and requests for anything but the file."""
        page.on("pageerror", self.problems.append)
        page.on("dialog", lambda dialog: (self.problems.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda said: said.type == "error" and self.problems.append(said.text))
        page.on("request", lambda r: r.url != file.as_uri() and self.problems.append(r.url))
        page.set_viewport_size(size)
        page.goto(file.as_uri())
        self.wait_for_charts()

    def wait_for_charts(self):
        self.page.wait_for_function(_FITTED, timeout=120_000)

    def charts(self):
        return self.page.locator("figure").evaluate_all("figures => figures.map(f => f.id)")

    def blank_charts(self):
        """Those with nothing drawn, or with an axis unlabelled."""
        return self.page.locator(".chart").evaluate_all(_BLANK)

    def scrolls_sideways(self):
        return self.page.evaluate("document.documentElement.scrollWidth > innerWidth")
