"""Prints the CPU seconds a page that it takes to decode these files at full size, and to do nothing else."""

import sys
import time

import cv2
import pypdfium2

ENOUGH_SECONDS = 0.4  # for a steady mean


def decode(file: str) -> int:
    """Returns the number of pages."""
    if file.lower().endswith(".pdf"):
        with pypdfium2.PdfDocument(file) as document:
            for page in document:
                next(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])).get_bitmap()
            return len(document)
    if file.lower().endswith((".tif", ".tiff")):
        return len(cv2.imreadmulti(file, flags=cv2.IMREAD_GRAYSCALE)[1])
    if cv2.imread(file, cv2.IMREAD_GRAYSCALE) is None:
        raise SystemExit(f"OpenCV cannot decode {file}, so there is nothing to compare with.")
    return 1


def main(files: list[str]) -> None:
    cv2.setNumThreads(1)
    decode(files[0])  # the decoder's start-up is excluded, like the scan's
    start, pages = time.process_time(), 0
    for file in files:
        pages += decode(file)
        if time.process_time() - start > ENOUGH_SECONDS:
            break
    print((time.process_time() - start) / pages)


if __name__ == "__main__":
    main(sys.argv[1:])
