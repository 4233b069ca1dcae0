"""What a server gets of a conversation's images, and what the user is told of the rest."""

import base64
import io
import json
import random
import re

import PIL.Image
import pytest

from tabwright.errors import TabwrightError
from tabwright.events import Notice
from tabwright.models.base import Prompt
from tabwright.store.messages import AssistantMessage, Image, ToolCall, ToolMessage, UserMessage
from tests.host.models.replies import refusal, reply
from tests.support.chat import Chat
from tests.support.site import json_response


def image(width=8, height=8, kind="PNG", media_type="image/png", picture=None, **options):
    (picture or PIL.Image.new("RGB", (width, height), "red")).save(output := io.BytesIO(), kind, **options)
    return Image(media_type, base64.b64encode(output.getvalue()).decode())


def sources(body):
    return re.findall(r'"media_type": "(.*?)", "data": "(.*?)"', json.dumps(body))


def opened(data):
    return PIL.Image.open(io.BytesIO(base64.b64decode(data)))


def anthropic(body, side=2000, most=100):
    """Its rules for a request with many images, in its words."""
    if len(sources(body)) > most:
        return refusal(f"too much media: 0 document pages + {len(sources(body))} images > {most}")
    for media_type, data in sources(body):
        try:
            (picture := opened(data)).load()
        except OSError:
            return refusal("Could not process image")
        if max(picture.size) > side:
            return refusal(f"At least one of the image dimensions exceed max allowed size: {side} pixels")
        if len(data) > 5 * 2**20 or picture.format == "BMP" or picture.get_format_mimetype() != media_type:
            return refusal("messages.0.content.1.image.source.base64: invalid")
    return reply("Seen")


def notices(events):
    return [event.message for event in events if isinstance(event, Notice)]


async def ask(model, server, *messages):
    return (await model.complete(Prompt("", list(messages)), server.emit)).message


def turned():
    (exif := PIL.Image.Exif())[PIL.ExifTags.Base.Orientation] = 6
    return image(2400, 60, "JPEG", "image/jpeg", exif=exif)


def noise():
    return image(picture=PIL.Image.frombytes("RGB", (1200, 1200), random.Random(1).randbytes(3 * 1200**2)))


@pytest.mark.parametrize(
    ("make", "size"),
    [
        (lambda: image(90, 9000), (20, 2000)),
        (lambda: image(9000, 1), (2000, 1)),
        (lambda: image(picture=PIL.Image.new("P", (4000, 20)), transparency=0), (2000, 10)),
        (lambda: image(kind="JPEG"), (8, 8)),
        (lambda: image(kind="BMP", media_type="image/bmp"), (8, 8)),
        (turned, (50, 2000)),
        pytest.param(noise, (1200, 1200), marks=pytest.mark.full),
    ],
)
async def test_an_image_is_sent_within_the_limits_at_once(server, make, size):
    message = UserMessage("Look", [make()])
    assert (await ask(server.model("messages", anthropic), server, message)).text == "Seen"
    [body] = server.bodies
    assert [opened(data).size for _, data in sources(body)] == [size]
    assert message.images == [make()]


async def test_a_small_image_is_untouched_and_a_scaled_result_says_so(server):
    result = ToolMessage("c", "screenshot", "{}", images=[image(4000, 40)])
    messages = [UserMessage("Look", [image()]), AssistantMessage("", [ToolCall("c", "screenshot", "{}")]), result]
    await ask(server.model("messages", anthropic), server, *messages)
    assert sources(server.bodies[0])[0][1] == image().base64
    assert "4000x40 pixels is shown at 2000x20" in json.dumps(server.bodies[0])


@pytest.mark.parametrize(
    "too_large", [refusal("You uploaded an unsupported image."), refusal("request_too_large", 413)]
)
async def test_a_stricter_server_gets_them_smaller(server, too_large):
    model = server.model("messages", lambda body: too_large if "image/png" in str(body) else anthropic(body, 1000))
    assert (await ask(model, server, UserMessage("Look", [image(1500, 15)]))).text == "Seen"
    assert [opened(data).size for _, data in sources(server.bodies[-1])] == [(1000, 10)]
    assert notices(server.events) == []


async def test_a_damaged_image_alone_is_left_out_and_that_is_said_once(server):
    model = server.model("messages", anthropic)
    said = UserMessage("Look", [image(), Image("image/png", image(50, 50).base64[:80])])
    answer = await ask(model, server, said)
    await ask(model, server, said, answer, UserMessage("And now?"))
    assert [len(sources(body)) for body in server.bodies] == [2, 1, 1]
    [notice] = notices(server.events)
    assert "without an image" in notice and "Could not process image" in notice
    assert "left out" in json.dumps(server.bodies[-1])


async def test_an_image_that_is_refused_in_any_size_costs_no_other(server):
    def judge(body):
        is_wide = any(opened(data).width > 8 for _, data in sources(body))
        return refusal("Could not process image") if is_wide else reply("Seen")

    model, first = server.model("messages", judge), UserMessage("Look", [image()])
    await ask(model, server, first, await ask(model, server, first), UserMessage("And this", [image(9, 9)]))
    assert (len(sources(server.bodies[-1])), len(notices(server.events))) == (1, 1)


async def test_of_too_many_the_newest_stay(server):
    images = [image(width) for width in range(1, 7)]
    await ask(server.model("messages", lambda body: anthropic(body, most=4)), server, UserMessage("Look", images))
    assert [opened(data).width for _, data in sources(server.bodies[-1])] == [4, 5, 6]
    assert "without 3 images" in notices(server.events)[0]


async def test_a_refusal_for_another_reason_costs_no_image(server):
    model = server.model("messages", refusal("Quota of image-model exceeded: limit: 0", 429), anthropic)
    with pytest.raises(TabwrightError):
        await ask(model, server, said := UserMessage("Look", [image()]))
    await ask(model, server, said)
    assert sources(server.bodies[-1]) == [("image/png", image().base64)]


@pytest.mark.parametrize("is_known", [True, False])
async def test_a_model_that_cannot_see_is_said_to_once_for_each_message(app, model, home, is_known):
    blind = json_response({"error": {"message": "No endpoints found that support image input"}}, 404)
    home.configure({"model.vision": not is_known})
    model.will(*([] if is_known else [blind]), refusal("Odd"))
    model.otherwise, chat, attached = "Hm", Chat(app), [f"data:image/png;base64,{image().base64}"]
    await chat.say("Look", images=attached)
    chat.conversation.resume()
    await chat.conversation.ended()
    await chat.say("Well?")
    assert len(chat.of(Notice)) == 1
    await chat.say("Look", images=attached)
    assert ["can't see images" in message for message in notices(chat.conversation.events())] == [True, True]
    assert "image_url" not in str(model.prompts[-1])


async def test_turning_to_a_model_that_cannot_see_says_so(app, model, home):
    home.configure({"model.vision": True})
    model.otherwise, chat = "Hm", Chat(app)
    await chat.say("Look", images=[f"data:image/png;base64,{image().base64}"])
    assert chat.of(Notice) == []
    home.configure({"model.vision": False, "model.name": "other"})
    await chat.say("And you?")
    await chat.say("Sure?")
    assert len(chat.of(Notice)) == 1
