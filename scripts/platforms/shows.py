"""Fails unless a screenshot shows a picture. A Wayland program cannot know where its window is, so this looks for it.

Usage: shows.py SCREENSHOT PICTURE
"""

import sys

from PIL import Image, ImageChops

screen = Image.open(sys.argv[1]).convert("RGB")
picture = Image.open(sys.argv[2]).convert("RGB")
# The overlay covers the top and the right.
expected = picture.crop((0, picture.height // 3, picture.width * 2 // 3, picture.height * 9 // 10))

first_row = expected.crop((0, 0, expected.width, 1))
byte_offset = screen.tobytes().find(first_row.tobytes())
if byte_offset < 0:
    sys.exit("The picture is nowhere on the screen.")

top, left = divmod(byte_offset // 3, screen.width)
shown = screen.crop((left, top, left + expected.width, top + expected.height))
if ImageChops.difference(shown, expected).getbbox() is not None:
    sys.exit("The screen shows only some of the picture.")
print(f"The window shows the captured picture, in all {expected.width}x{expected.height} pixels that were compared.")
