import io
import zlib

import numpy as np
from PIL import Image


def stroke_text(label, strokes):
    return "\n".join([label, *("".join(f"{x:.0f},{y:.0f};" for x, y in stroke) for stroke in strokes)])


def encoded(pixels, kind, **options):
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, kind, **options)
    return buffer.getvalue()


def pdf(objects, trailer=b""):
    """A PDF of the numbered objects, of which the first is the catalogue."""
    content, offsets = b"%PDF-1.4\n", []
    for number, body in enumerate(objects, 1):
        offsets.append(len(content))
        content += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    table = b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    table += b"".join(b"%010d 00000 n \n" % offset for offset in offsets)
    end = b"trailer\n<</Size %d/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, trailer, len(content))
    return content + table + end


def scan_pdf(pixels, dpi=300, *, rotate=0, claimed_size=None, in_form=False, overlay=b"", trailer=b""):
    """One page that holds the pixels without loss."""
    width, height = claimed_size or pixels.shape[::-1]
    size = (width * 72 / dpi, height * 72 / dpi)

    def stream(entries, data):
        return b"<<%s/Length %d>>\nstream\n%s\nendstream" % (entries, len(data), data)

    image = b"/Subtype/Image/Width %d/Height %d/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/FlateDecode"
    page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 %.3f %.3f]/Rotate %d/Contents 4 0 R" % (*size, rotate)
    return pdf(
        [
            b"<</Type/Catalog/Pages 2 0 R>>",
            b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
            page + b"/Resources<</XObject<</I 5 0 R/F 6 0 R>>>>>>",
            stream(b"", b"%.3f 0 0 %.3f 0 0 cm " % size + (b"/F Do" if in_form else b"/I Do") + overlay),
            stream(image % (width, height), zlib.compress(np.ascontiguousarray(pixels).tobytes())),
            stream(b"/Subtype/Form/BBox[0 0 1 1]/Resources<</XObject<</I 5 0 R>>>>", b"/I Do"),
        ],
        trailer,
    )
