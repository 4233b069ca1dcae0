"""What the host says in a small model's place, in the panel's three languages."""

import re
from dataclasses import dataclass

_ARABIC = re.compile(r"[\u0600-\u06ff]")
_HAN = re.compile(r"[\u4e00-\u9fff]")
_KANA = re.compile(r"[\u3040-\u30ff]")
_LATIN_WORD = re.compile(r"[A-Za-z]+")


@dataclass(frozen=True)
class Wording:
    language: str  # its folder in `locales`
    no_page: str
    no_images: str
    no_text: str
    no_answer: str
    no_results: str
    unsupported: str
    opened: str
    ask_value: str
    did: str
    filled: str
    clicked: str
    page_says: str
    page_silent: str
    nothing_done: str
    unfinished: str
    failed: str
    left_empty: str
    needs_value: str
    needs_secret: str
    nothing_clicked: str
    your_message: str
    ask_again: str
    yes: str
    no: str

    @staticmethod
    def for_text(text: str) -> "Wording":
        latin_words = len(_LATIN_WORD.findall(text))
        if len(_ARABIC.findall(text)) > 2 * latin_words:
            return ARABIC
        if len(_HAN.findall(text)) > latin_words and not _KANA.search(text):
            return CHINESE
        return ENGLISH


ENGLISH = Wording(
    language="en",
    no_page="There is no page to work with. Open one in a tab, or ask me to search the web.",
    no_images="This model can't see images. Choose one that can in Settings.",
    no_text="There is no text here to summarise.",
    no_answer="I couldn't find that in {source}. You can ask me to search the web for it.",
    no_results="I couldn't find an answer in the search's results.",
    unsupported="I couldn't find a sure answer. This passage comes closest.",
    opened="I opened {url}.",
    ask_value="What should “{field}” be?",
    did="What I did:",
    filled="Set “{field}” to “{value}”",
    clicked="Clicked “{name}”",
    page_says="The page now says:",
    page_silent="The page shows nothing new, so check whether it had its effect.",
    nothing_done="I did nothing, as I found no way to do that on this page.",
    unfinished="I couldn't finish this.",
    failed="“{name}” failed: {cause}",
    left_empty="I left “{field}” as it was, since I found no value for it in your words.",
    needs_value="I stopped, because “{field}” needs a value that I don't have.",
    needs_secret="I stopped at “{field}”. Type that into the page yourself.",
    nothing_clicked="I pressed no button.",
    your_message="your message",
    ask_again="I may have pressed a button for this already, so going on could do it twice. Go on?",
    yes="Yes",
    no="No",
)

ARABIC = Wording(
    language="ar",
    no_page="لا توجد صفحة أعمل عليها. افتح صفحة في تبويب، أو اطلب مني البحث في الويب.",
    no_images="هذا النموذج لا يرى الصور. اختر من الإعدادات نموذجًا يراها.",
    no_text="لا يوجد هنا نص ألخّصه.",
    no_answer="لم أجد ذلك في {source}. يمكنك أن تطلب مني البحث عنه في الويب.",
    no_results="لم أجد جوابًا في نتائج البحث.",
    unsupported="لم أجد جوابًا مؤكدًا. هذه الفقرة هي الأقرب.",
    opened="فتحت {url}.",
    ask_value="ماذا أضع في «{field}»؟",
    did="ما فعلته:",
    filled="ضبطت «{field}» على «{value}»",
    clicked="نقرت «{name}»",
    page_says="تقول الصفحة الآن:",
    page_silent="لا تعرض الصفحة شيئًا جديدًا، فتحقق من النتيجة.",
    nothing_done="لم أفعل شيئًا، إذ لم أجد طريقة لذلك في هذه الصفحة.",
    unfinished="لم أستطع إتمام ذلك.",
    failed="فشل «{name}»: {cause}",
    left_empty="تركت «{field}» كما هو، لأنك لم تذكر قيمة له.",
    needs_value="توقفت، لأن «{field}» يحتاج قيمة ليست عندي.",
    needs_secret="توقفت عند «{field}». اكتبه في الصفحة بنفسك.",
    nothing_clicked="لم أضغط أي زر.",
    your_message="رسالتك",
    ask_again="ربما ضغطت زرًا لهذا الطلب من قبل، فقد تكرره المتابعة. هل أتابع؟",
    yes="نعم",
    no="لا",
)

CHINESE = Wording(
    language="zh_CN",
    no_page="没有可用的页面。请在标签页中打开一个页面，或让我搜索网络。",
    no_images="此模型看不到图片。请在设置中选择支持图片的模型。",
    no_text="这里没有可总结的文字。",
    no_answer="我在{source}中没有找到答案。你可以让我搜索网络。",
    no_results="我在搜索结果中没有找到答案。",
    unsupported="我没有找到确切的答案。这一段最接近。",
    opened="已打开 {url}。",
    ask_value="“{field}”应该填什么？",
    did="我做了这些：",
    filled="将“{field}”设为“{value}”",
    clicked="点击了“{name}”",
    page_says="页面现在显示：",
    page_silent="页面没有显示新内容，请检查是否已生效。",
    nothing_done="我没有进行任何操作，因为在此页面上找不到办法。",
    unfinished="我没能完成这项任务。",
    failed="“{name}”失败：{cause}",
    left_empty="你没有提供“{field}”的值，所以我没有改动它。",
    needs_value="我停下了，因为“{field}”需要一个我没有的值。",
    needs_secret="我在“{field}”处停下了。请自己在页面中输入。",
    nothing_clicked="我没有点击任何按钮。",
    your_message="你的消息",
    ask_again="我可能已经为此点击过按钮，继续可能会重复操作。要继续吗？",
    yes="是",
    no="否",
)
