"""Reading a page as a person would."""

import lxml.html

import wordprint


class Page:
    def __init__(self, source):
        self.source = source if isinstance(source, str) else source.read_text("utf-8")
        self.tree = lxml.html.fromstring(self.source)

    def all(self, path):
        return [" ".join(element.text_content().split()) for element in self.tree.xpath(path)]

    def words(self, section=None):
        """Of one section, or of all that is not a style or a script."""
        if section:
            return self.all(f"//section[@id='{section}']")[0]
        return " ".join("".join(self.tree.xpath("//text()[not(ancestor::style or ancestor::script)]")).split())

    @property
    def verdict(self):
        return self.all("//h1 | //p[@class='verdict']")[0]

    @property
    def sections(self):
        return self.tree.xpath("//section/@id")


def trained(corpus, recipe="fast", **method):
    return wordprint.fit(corpus, recipe=recipe, **method)
