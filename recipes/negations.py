"""Prints model-labelled training rows of negation and contrast, made from templates.

Real reviews seldom negate a complaint, so from them alone a network learns that 不 is bad news.
"""

import random

ROWS = 6000

SUBJECTS = [
    "",
    "",
    "",
    *"东西 质量 味道 服务 环境 这本书 这部片子 效果 整体 做工 故事 体验".split(),
]
GOOD = (
    "好 好看 好吃 好玩 好听 好用 舒服 舒适 干净 卫生 新鲜 满意 方便 划算 实惠 结实 耐用 清晰 "
    "流畅 热情 耐心 专业 精彩 有趣 感人 漂亮 安静 靠谱 值得 喜欢 合适 实用 稳定 准时 "
    "地道 精致 理想 出色 用心"
).split()
BAD = (
    "差 烂 坏 贵 慢 脏 吵 卡 难看 难吃 难喝 难听 难用 难受 难懂 麻烦 失望 后悔 无聊 枯燥 乏味 拖沓 "
    "油腻 粗糙 模糊 糟糕 敷衍 尴尬 讨厌 啰嗦 笨重 刺鼻 做作 俗套 拥挤 费劲 沉闷 逊色 吃亏"
).split()
FAULTS = "问题 毛病 缺点 瑕疵 异味 色差 噪音 破损 故障 槽点 遗憾 冷场 杂音 划痕".split()
MERITS = "效果 意思 优点 亮点 诚意 内涵 价值 收获 特色 惊喜 新意 用处".split()

# For each kind of word: the forms that keep its meaning, and those that reverse it.
QUALITY_FORMS = (
    "很{} 非常{} 太{}了 真{} 挺{}的 特别{} 实在是{} 不是一般的{} {}得不得了 不得不说{}".split(),
    "不{} 并不{} 一点也不{} 一点都不{} 完全不{} 根本不{} 不算{} 不怎么{} 不觉得{} "
    "算不上{} 说不上{} 没那么{} 丝毫不{} 不会{} 没有说的那么{}".split(),
)
THING_FORMS = (
    "有{} 有很多{} {}不少 全是{}".split(),
    "没有{} 没什么{} 毫无{} 没有任何{} 没发现{} 一点{}都没有 看不出有什么{}".split(),
)
# The second clause decides.
CONTRASTS = (
    "虽然{}，但是{} 虽然{}，但{} {}，不过{} {}，可是{} {}，但{} {}，然而{} 尽管{}，还是觉得{} "
    "本来以为{}，没想到{} 原以为{}，结果{} 都说{}，其实{}"
).split()


def clause(draw: random.Random, positive: bool, negated: bool) -> str:
    is_quality = draw.random() < 0.8
    good, bad, forms = (GOOD, BAD, QUALITY_FORMS) if is_quality else (MERITS, FAULTS, THING_FORMS)
    word = draw.choice(good if positive != negated else bad)
    return draw.choice(SUBJECTS) + draw.choice(forms[negated]).format(word)


def sentence(draw: random.Random, positive: bool) -> str:
    if draw.random() < 0.7:
        return clause(draw, positive, negated=draw.random() < 0.7)
    first, second = (clause(draw, p, negated=draw.random() < 0.2) for p in (not positive, positive))
    return draw.choice(CONTRASTS).format(first, second)


if __name__ == "__main__":
    draw = random.Random(0)
    for row in range(ROWS):
        print(row % 2, sentence(draw, positive=bool(row % 2)), sep="\t")
