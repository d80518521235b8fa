"""The server's page in Firefox. `make check-all` runs this."""

from ..browser import firefox_screenshot

BUTTON = (0x15, 0x58, 0xC0)


def test_firefox_draws_the_form_with_its_styles(server, tmp_path):
    picture = firefox_screenshot(server.url, 800, tmp_path)
    pixels = {colour: count for count, colour in picture.getcolors(picture.width * picture.height)}
    assert pixels[BUTTON] > 1000
