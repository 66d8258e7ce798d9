"""Each panel shows what the Python client gets for the same input."""

import base64

import pytest
from playwright.sync_api import expect

from rnnserve import Client
from tests.harness import needs
from tests.pictures import blank, saved
from tests.server.playground.visit import TEXT_PANELS

pytestmark = needs("chromium")

MARKUP = "<img src=x onerror=alert(1)><b>好</b>&amp;"
DELIVER_FILE = """([type, content]) => {
    const files = new DataTransfer();
    files.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))], "a.png"));
    const options = {bubbles: true, cancelable: true, dataTransfer: files, clipboardData: files};
    document.body.dispatchEvent(new (type === "drop" ? DragEvent : ClipboardEvent)(type, options));
}"""


def numbers(texts):
    return [float(text.strip("BMES >%")) / 100 for text in texts]


def to_a_percent(values):
    return pytest.approx(values, abs=0.0101)


def leaning(verdict):
    return verdict.scores["positive"] + verdict.scores["neutral"] / 2


def test_words_stand_beside_jiebas_with_the_differences_marked(playground, client):
    text = "他把手举得很高"
    ours, jiebas = client.segment(text), client.segment(text, model="jieba")
    words = playground["words"].enter(text)
    assert words.texts("dd:first-of-type li") == ours.words
    assert words.texts("dd:last-of-type li") == jiebas.words
    differing = [text[start:end] for start, end in set(ours.spans) ^ set(jiebas.spans)]
    assert sorted(words.texts("mark")) == sorted(differing) != []


def test_each_code_point_has_its_own_probabilities(playground, client):
    text = "他住在𠮷田村👩\u200d💻 下班回家"
    cut = client.segment(text, probabilities=True)
    words = playground["words"].enter(text)
    assert words.texts(".glyph") == [*"他住在𠮷田村👩", "200D", *"💻␣下班回家"]
    assert numbers(words.texts(".tag")) == to_a_percent([p for ps in cut.probabilities for p in ps])
    assert "👩\u200d💻" in words.texts(".cut li")


def test_another_model_can_be_chosen(playground, client):
    words = playground["words"].reaches()
    words.element.get_by_label("Model").select_option("segmenter-open")
    expected = client.segment(words.box.input_value(), model="segmenter-open").words
    assert words.reaches().texts("dd:first-of-type li") == expected
    assert 'model="segmenter-open"' in words.code("Python")


def test_the_curve_has_a_verdict_for_each_character_typed(playground, client):
    sentiment = playground["sentiment"].enter("  很好👍🏽")
    sentiment.box.press_sequentially("但坏了")
    beginnings = ["很", "很好", "很好👍🏽", "很好👍🏽但", "很好👍🏽但坏", "很好👍🏽但坏了"]
    verdicts = list(client.sentiment_many(f"  {text}" for text in beginnings))
    shown = numbers(sentiment.reaches().texts(".curve .unseen"))
    assert shown == to_a_percent(list(map(leaning, verdicts)))
    assert sentiment.texts(".headline strong") == [verdicts[-1].label]


def test_a_text_with_no_opinion_lies_midway_and_english_is_uncertain(playground):
    sentiment = playground["sentiment"].enter("请问周末几点开门？")
    assert sentiment.texts(".headline strong") == ["neutral"]
    assert numbers(sentiment.texts(".curve .unseen"))[-1] == pytest.approx(0.5, abs=0.2)
    headline = sentiment.enter("Awful food and rude waiters.").texts(".headline")
    assert headline == ["uncertain The model cannot read this."]


def test_a_long_curve_is_sparse_and_ends_on_the_whole_text(playground, client):
    text = "味道很好，" * 100 + "可是吃完就拉肚子，太差了"
    sentiment = playground["sentiment"].enter(text)
    shown = numbers(sentiment.texts(".curve .unseen"))
    assert len(shown) <= 80
    assert shown[-1] == to_a_percent(leaning(client.sentiment(text)))
    expect(sentiment.result).to_contain_text("every 7 characters")


def test_an_input_methods_spelling_is_not_sent(playground):
    sentiment = playground.settle()["sentiment"].enter("很")
    sent = []
    playground.page.on("request", lambda request: sent.append(request.post_data_json))
    keyboard = playground.page.context.new_cdp_session(playground.page)
    keyboard.send("Input.imeSetComposition", {"text": "ha", "selectionStart": 2, "selectionEnd": 2})
    expect(sentiment.box).to_have_value("很ha")
    assert sentiment.element.get_attribute("data-state") == "done"
    keyboard.send("Input.insertText", {"text": "好"})
    expect(sentiment.element.locator(".curve li")).to_have_count(2)
    # The page also asks for the list of models, at any time.
    assert [body["texts"] for body in sent if body] == [["很", "很好"]]


def test_a_stale_request_is_given_up(playground):
    page, sentiment = playground.page, playground.settle()["sentiment"]
    page.route("**/Classify", lambda route: None, times=1)  # It is never answered.
    with page.expect_request("**/Classify") as stale:
        sentiment.box.fill("非常好")
    with page.expect_event("requestfailed") as abandoned:
        sentiment.enter("太差了")
    assert abandoned.value == stale.value
    assert sentiment.texts(".headline strong") == ["negative"]


def test_names_are_marked_in_a_text_that_stays_whole(playground, client):
    text = "王小明😀𠮷说：他从北京大学毕业后，\n去了杭州。"
    expected = client.entities(text).entities
    entities = playground["entities"].enter(text)
    assert entities.texts("mark span") == [each.text for each in expected] != []
    assert entities.texts("mark small")[0].startswith("person ")
    entities.element.locator("mark small").evaluate_all("tags => tags.forEach(t => t.remove())")
    assert entities.texts(".marked") == [text]
    expect(entities.enter("今天很热。").result).to_contain_text("found no names")


def test_a_translation_has_a_map_for_each_sentence(playground, client):
    text = "我在法国长大。\n她每天早上跑步。"
    expected = client.translate(text, alignment=True)
    translation = playground["translation"].enter(text)
    assert translation.texts(".headline") == [expected.text]
    tables = translation.element.get_by_role("table").all()
    assert len(tables) == 2
    for table, alignment in zip(tables, expected.alignment, strict=True):
        assert table.locator("thead th").all_text_contents() == alignment.source_tokens
        rows = [row.locator("td").all_text_contents() for row in table.locator("tbody tr").all()]
        assert list(map(numbers, rows)) == list(map(to_a_percent, alignment.weights))


def test_a_direction_can_be_chosen(playground):
    text = "He said 你好 to me."
    translation = playground["translation"].enter(text)
    for label, language in ("Into English", "en"), ("Into Chinese", "zh"):
        with playground.page.expect_request("**/Translate") as sent:
            translation.element.get_by_label("Direction").select_option(label=label)
        assert sent.value.post_data_json["to"] == language
        assert f'to="{language}"' in translation.reaches().code("Python")


def test_sentences_without_a_map_are_counted(playground):
    translation = playground["translation"].enter("我在法国长大。" * 7)
    expect(translation.element.get_by_role("table")).to_have_count(4)
    expect(translation.result).to_contain_text("Sentences not drawn: 3.")


def test_an_answer_has_its_equation_and_confidence(playground, client):
    question = "每盒有6个苹果，4盒一共有多少个？"
    expected = client.answer(question)
    answer = playground["answer"].enter(question)
    assert answer.texts(".equation") == [f"{expected.equation.replace('*', ' × ')} = 24"]
    assert numbers(answer.texts(".confidence b")) == to_a_percent([expected.confidence])
    expect(answer.element.locator(".guess")).to_be_hidden()


def test_a_declined_answer_says_why_and_its_guess_is_a_click_away(playground, client):
    question = "买了3支笔，花了多少钱？"
    answer = playground["answer"].enter(question)
    assert answer.texts(".result p") == [
        *("No answer", "This is no word problem, or it lacks a fact that is needed.")
    ]
    guess = client.answer(question, min_confidence=0).text
    assert answer.guess().texts(".headline strong") == [guess]
    expect(answer.result).to_contain_text("This is a guess")
    assert "min_confidence=0" in answer.code("Python")
    # The next input is judged afresh.
    assert answer.enter("今天天气怎么样？").texts(".headline") == ["No answer"]
    assert "min_confidence" not in answer.code("Python")


def test_a_declined_sentence_is_named(playground, client):
    foreign = "Это не китайский язык."
    translation = playground["translation"].enter(text := f"𠮷先生很忙。\n{foreign}")
    expected = [text[each.start : each.end] for each in client.translate(text).declined_sentences]
    assert translation.texts(".declined q") == expected
    expect(translation.result).to_contain_text(f"{foreign} It is in neither")
    guess = client.translate(text, min_confidence=0).text
    assert translation.guess().texts(".headline") == [guess]


@pytest.mark.parametrize("way", ["choose", "drop", "paste"])
def test_a_photo_is_captioned_in_both_languages(visit, seeing_server, way):
    photo = saved(blank())
    with Client(seeing_server.target) as client:
        expected = [client.caption(photo, each, min_confidence=0).text for each in ("zh", "en")]
    playground = visit(seeing_server.http)
    caption = playground["caption"].reaches("empty")
    if way == "choose":
        caption.choose({"name": "a.png", "mimeType": "image/png", "buffer": photo})
    else:
        playground.page.evaluate(DELIVER_FILE, [way, base64.b64encode(photo).decode()])
    assert caption.reaches().texts("dd") == ["The picture is blank."] * 2
    assert caption.guess().texts("dd") == expected
    expect(caption.element.locator("img")).to_be_visible()


def test_markup_stays_text(playground):
    for name in TEXT_PANELS:
        panel = playground[name].enter(MARKUP)
        assert MARKUP in panel.code("Python")
        assert panel.element.locator("img").count() == 0
    assert "".join(playground["words"].texts("dd:first-of-type li")) == MARKUP.replace(" ", "␣")
