"""An image in a size and a format that providers take."""

import base64
import io
import warnings
from dataclasses import dataclass

import PIL.Image
import PIL.ImageOps

from tabwright.store.messages import Image

READ_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
SENT_FORMATS = {"PNG": "image/png", "JPEG": "image/jpeg", "GIF": "image/gif", "WEBP": "image/webp"}
JPEG_QUALITIES = (85, 60, 30)

# Twice that size is an error, and below it a panorama should print nothing.
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)


@dataclass(frozen=True)
class Limits:
    side: int
    size: int  # in bytes
    only_jpeg: bool = False


# Anthropic's limits for a request with many images, which are the lowest of the large providers'.
USUAL = Limits(2000, 3_500_000)
CAUTIOUS = Limits(1000, 500_000, only_jpeg=True)


@dataclass(frozen=True)
class Scaled:
    image: Image | None = None  # None where the original serves, or can't be read
    note: str = ""  # for the model, which may need the original's coordinates
    is_readable: bool = True


def scale(image: Image, limits: Limits) -> Scaled:
    try:
        data = base64.b64decode(image.base64)
        with PIL.Image.open(io.BytesIO(data), formats=READ_FORMATS) as opened:
            media_type = SENT_FORMATS.get(opened.format or "")
            if not media_type or limits.only_jpeg or max(opened.size) > limits.side or len(data) > limits.size:
                return _reduced(opened, limits)
            opened.load()
    except Exception:  # each of Pillow's decoders has errors of its own
        return Scaled(is_readable=False)
    # A file's ending may lie, and providers refuse a type that the bytes don't have.
    return Scaled(None if media_type == image.media_type else Image(media_type, image.base64))


def _reduced(opened: PIL.Image.Image, limits: Limits) -> Scaled:
    is_photo = opened.format in ("JPEG", "MPO")
    picture = PIL.ImageOps.exif_transpose(opened)
    width, height = picture.size
    picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    picture.thumbnail((limits.side, limits.side), PIL.Image.Resampling.LANCZOS)
    note = ""
    if picture.size != (width, height):
        note = f"[An image of {width}x{height} pixels is shown at {picture.width}x{picture.height}.]"
    if not is_photo and not limits.only_jpeg and len(data := _encoded(picture, "PNG")) <= limits.size:
        return Scaled(Image("image/png", base64.b64encode(data).decode()), note)
    if picture.mode == "RGBA":
        picture = PIL.Image.alpha_composite(PIL.Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    for quality in JPEG_QUALITIES:
        if len(data := _encoded(picture, "JPEG", quality=quality)) <= limits.size:
            break
    return Scaled(Image("image/jpeg", base64.b64encode(data).decode()), note)


def _encoded(picture: PIL.Image.Image, kind: str, **options: int) -> bytes:
    output = io.BytesIO()
    picture.save(output, kind, **options)
    return output.getvalue()
