"""The largest and smallest layouts accepted. Each limit is well beyond any real ballot."""

MAX_FILE_BYTES = 4_000_000
MAX_VALUES = 250_000  # with each alias counted at the size of what it repeats
MAX_DEPTH = 16
MAX_TEXT = 2_000  # characters in one value
MAX_PAGES = 100
MAX_CELLS = 20_000
MAX_AREAS = 500  # reference marks, and ignored areas, on one page
MAX_BLANK_BYTES = 100_000_000
MAX_BLANK_PIXELS = 80_000_000  # A3 at 600 dpi has 70 million

# Lengths beyond these are pixels, inches or centimetres typed for millimetres.
MIN_PAGE_MM, MAX_PAGE_MM = 30, 1_200
MIN_CELL_MM = 1.5
