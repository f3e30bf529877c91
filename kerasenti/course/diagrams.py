"""The course's diagrams. Code draws them, so a notebook needs no image file and no network."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

from kerasenti.course.sketching import BLUE, GREEN, GREY, INK, ORANGE, WHITE, Sketch, Words
from kerasenti.support.errors import unknown

DIAGRAMS: dict[str, Callable[[Sketch], None]] = {}


def draw(name: str, language: str) -> Figure:
    if name not in DIAGRAMS:
        raise unknown("diagram", name, DIAGRAMS)
    sketch = Sketch(language)
    DIAGRAMS[name](sketch)
    return sketch.figure


def _diagram(function: Callable[[Sketch], None]) -> Callable[[Sketch], None]:
    DIAGRAMS[function.__name__] = function
    return function


@_diagram
def pipeline(s: Sketch) -> None:
    s.size(2.1)
    s.chain([
        (("Review", "评论"), "房间很干净"),
        (("Cut into\ntokens", "分词"), "房间 / 很 / 干净"),
        (("Turn into\nnumbers", "转为向量"), "[1, 1, 1, 0, 0]"),
        (("Classifier", "分类器"), ("P(positive) = 0.93", "P(正面) = 0.93")),
        (("Label", "类别"), ("positive", "正面")),
    ])  # fmt: skip


@_diagram
def bag_of_words(s: Sketch) -> None:
    s.size(2.9)
    vocabulary = ["房间", "服务", "很", "好", "差"]
    s.text(4.9, 0.5, ("vocabulary", "词表"), ha="right")
    s.row(6, 0.5, vocabulary, GREY, 0.9)
    for y, review in [(1.2, "房间 很 好 很 好"), (1.8, "房间 好 服务 差"), (2.4, "房间 差 服务 好")]:
        counts = [review.split().count(word) for word in vocabulary]
        s.text(4.4, y, review.replace(" ", " / "), ha="right")
        s.arrow((4.6, y), (5.4, y))
        s.row(6, y, counts, [BLUE if count else WHITE for count in counts], 0.9)
    s.text(10.3, 2.1, ("the same\nvector", "两个向量\n完全相同"), ha="left")


@_diagram
def window(s: Sketch) -> None:
    s.size(2.7)
    colours = [WHITE, BLUE, BLUE, ORANGE, BLUE, BLUE, WHITE]
    s.row(2.4, 1.6, ["这车", "后排", "的", "空间", "非常", "宽敞", "啊"], colours, 1.2)
    for offset in (-2, -1, 1, 2):
        s.arrow((6, 1.35), (6 + 1.2 * offset, 1.35), bend=-0.5 * np.sign(offset))
    s.text(
        6,
        0.3,
        ("Skip-gram: predict each context word from the centre word", "Skip-gram：由中心词预测各个上下文词"),
    )
    s.text(6, 2.2, ("centre", "中心词"))
    for x in (4.2, 7.8):
        s.text(x, 2.2, ("context", "上下文"))


@_diagram
def lookup(s: Sketch) -> None:
    s.size(3.6)
    words, ids = ["[PAD]", "[UNK]", "很", "大", "空间"], [4, 2, 3, 0]
    table = [[0.0, 0.0], [0.1, 0.1], [0.3, -0.2], [0.9, 0.5], [-0.6, 0.3]]
    s.text(1.9, 0.3, ("The table: a row for each id", "词向量表：每个编号一行"))
    for number, (word, vector) in enumerate(zip(words, table, strict=True)):
        s.text(0.4, 1 + number / 2, f"{number}  {word}", ha="left")
        s.row(2.2, 1 + number / 2, vector, BLUE if number > 1 else WHITE)
    s.text(6.4, 0.3, ("空间很大 has the ids 4, 2, 3, 0", "“空间很大”的编号是 4, 2, 3, 0"))
    for place, number in enumerate(ids):
        s.text(5.2, 1.25 + place / 2, words[number], ha="left")
        s.row(6.6, 1.25 + place / 2, table[number], BLUE if number else GREY)
    s.arrow((3.5, 2), (4.9, 2))
    s.text(4.2, 1.7, ("look up", "查表"))
    s.arrow((7.9, 1.75), (9.6, 1.75))
    s.text(8.75, 1.25, ("mean of\nthe 3 words", "对 3 个词\n求平均"))
    s.row(10.2, 1.75, np.mean([table[number] for number in ids[:3]], axis=0).round(2).tolist(), ORANGE)


@_diagram
def neuron(s: Sketch) -> None:
    s.size(3)
    for number, y in enumerate((0.5, 1.5, 2.5), 1):
        s.box(1.5, y, f"$x_{number}$", GREY)
        s.arrow((2.1, y), (4.2, 1.5 + (y - 1.5) / 4))
        s.text(3.1, 1.25 + (y - 1.5) * 0.68, f"$w_{number}$")
    s.box(5.6, 1.5, "$z = w \\cdot x + b$", size=(2.8, 0.9))
    s.text(5.6, 2.3, ("weighted sum", "加权求和"))
    s.arrow((7, 1.5), (7.7, 1.5))
    s.box(8.6, 1.5, "$\\sigma(z)$", ORANGE, (1.8, 0.9))
    s.text(8.6, 2.3, ("activation", "激活函数"))
    s.arrow((9.5, 1.5), (10.2, 1.5))
    s.box(10.8, 1.5, "$p$", GREY)


@_diagram
def descent(s: Sketch) -> None:
    s.size(3.6)

    def point(w: float) -> tuple[float, float]:
        return 6.5 + w, 2.7 - w**2 / 7

    s.axes.plot(*zip(*map(point, np.linspace(-4, 4)), strict=True), color="#0072B2")
    steps = [point(-3.7 * 0.55**number) for number in range(5)]
    s.axes.plot(*zip(*steps, strict=True), "o", color="#D55E00")
    for number in range(3):
        s.arrow(steps[number], steps[number + 1], bend=-0.4)
    s.arrow((1.8, 3.1), (11, 3.1))
    s.arrow((1.8, 3.1), (1.8, 0.2))
    s.text(1.6, 0.5, ("loss", "损失"), ha="right")
    s.text(11, 3.35, ("a weight", "权重"), ha="right")
    s.text(
        6.7,
        0.9,
        (
            "Each step goes downhill.\nA gentler slope gives a shorter step.",
            "每一步都往低处走，\n坡度越缓，步子越小",
        ),
    )


@_diagram
def first_network(s: Sketch) -> None:
    s.size(1.9)
    s.chain([
        (("Token ids", "词编号"), "(reviews, words)"),
        ("Embedding", "(reviews, words, width)"),
        ("MaskedMean", "(reviews, width)"),
        ("Dense, ReLU", "(reviews, hidden)"),
        ("Dense, sigmoid", "(reviews, 1)"),
    ])  # fmt: skip


@_diagram
def convolution(s: Sketch) -> None:
    s.size(3.9)
    vectors = {"空间": [0, 0], "不": [1, 0], "大": [0, 1], "但": [0, 0], "舒服": [0, 1]}
    s.text(1.9, 0.4, ("word vectors", "词向量"))
    for number, (word, vector) in enumerate(vectors.items()):
        s.text(1, 1.2 + number / 2, word, ha="right")
        s.row(1.6, 1.2 + number / 2, vector, ORANGE if number in (1, 2) else WHITE)
    s.text(3.2, 1.95, "×", size=14)
    s.text(4.45, 0.4, ("filter of width 2", "宽度为 2 的卷积核"))
    s.row(4.1, 1.7, [1, 0], BLUE)
    s.row(4.1, 2.2, [0, 1], BLUE)
    s.text(4.45, 3.1, ("slides down,\none word at a time", "每次向下\n滑动一个词"))
    s.arrow((5.4, 1.95), (8.5, 1.95))
    s.text(6.95, 1.4, ("sum = 2, bias = −1\nReLU(2 − 1) = 1", "求和得 2，偏置为 −1\nReLU(2 − 1) = 1"))
    s.text(9.6, 0.4, ("feature map", "特征图"))
    for number, phrase in enumerate(["空间 不", "不 大", "大 但", "但 舒服"]):
        s.row(9, 1.45 + number / 2, [int(number == 1)], ORANGE if number == 1 else WHITE)
        s.text(9.6, 1.45 + number / 2, phrase, ha="left")


@_diagram
def pooling(s: Sketch) -> None:
    s.size(3.3)
    values = [1, 7, 0, 9, 2, 4, 3]
    rows: list[tuple[Words, list[int]]] = [
        (("feature map", "特征图"), values),
        (("max pooling", "最大池化"), [9]),
        (("k-max pooling, k = 3", "k-max 池化，k = 3"), [7, 9, 4]),
    ]
    for number, (title, kept) in enumerate(rows):
        y = 0.6 + number
        s.text(2.7, y, title, ha="right")
        s.row(3.3, y, values, [ORANGE if number and value in kept else WHITE for value in values])
        if number:
            s.arrow((8.05, y), (8.9, y))
            s.row(9.4, y, kept, ORANGE)


@_diagram
def text_cnn(s: Sketch) -> None:
    s.size(3.3)
    s.box(1, 1.5, ("Word\nvectors", "词向量"), GREY, (1.5, 0.9))
    for width, y in [(2, 0.5), (3, 1.5), (4, 2.5)]:
        s.arrow((1.75, 1.5), (2.5, y))
        s.box(3.6, y, (f"Conv1D, width {width}", f"卷积，宽度 {width}"), size=(2.2, 0.6))
        s.arrow((4.7, y), (5.1, y))
        s.box(6, y, ("Max pooling", "最大池化"), size=(1.8, 0.6))
        s.arrow((6.9, y), (7.7, 1.5 + (y - 1.5) / 4))
    s.box(8.5, 1.5, ("Join,\nDropout", "拼接，\nDropout"), size=(1.6, 0.9))
    s.arrow((9.3, 1.5), (10, 1.5))
    s.box(10.8, 1.5, "Dense,\nsigmoid", GREY, (1.6, 0.9))
    shapes = {1: "(words, width)", 3.6: "(words, filters)", 6: "(filters)", 8.5: "(3 × filters)", 10.8: "(1)"}
    for x, shape in shapes.items():
        s.text(x, 3.05, shape, size=9)


@_diagram
def recurrence(s: Sketch) -> None:
    s.size(4.3)
    for y, title in [(1.6, ("backward GRU", "反向 GRU")), (2.7, ("forward GRU", "正向 GRU"))]:
        s.text(0.3, y, title, ha="left")
    s.text(0.3, 0.5, ("both states, joined", "两个状态拼接"), ha="left")
    for number, word in enumerate(["外观", "漂亮", "但是", "费油"], 1):
        x = 1.4 + 2.3 * number
        s.box(x, 3.8, word, GREY, (1.6, 0.6))
        s.box(x - 0.45, 2.7, f"$\\overrightarrow{{h}}_{number}$", BLUE, (0.8, 0.6))
        s.box(x + 0.45, 1.6, f"$\\overleftarrow{{h}}_{number}$", GREEN, (0.8, 0.6))
        s.box(x, 0.5, f"$h_{number}$", ORANGE, (1.6, 0.6))
        for shift, y in [(-0.45, 2.7), (0.45, 1.6)]:
            s.arrow((x + shift, 3.5), (x + shift, y + 0.3), 0.5)
            s.arrow((x + shift, y - 0.3), (x + shift, 0.8), 0.5)
        if number < 4:
            s.arrow((x - 0.05, 2.7), (x + 1.45, 2.7), 2)
            s.arrow((x + 2.35, 1.6), (x + 0.85, 1.6), 2)


@_diagram
def gru(s: Sketch) -> None:
    # A line that has mathematics cannot also have Chinese: matplotlib would use a font without it.
    s.size(4.1)
    s.box(1, 0.8, ("old state\n$h_{t-1}$", "旧状态\n$h_{t-1}$"), GREY, (1.5, 0.9))
    s.box(
        8.3,
        0.8,
        ("update gate: $z$ of the old,\n$1 - z$ of the candidate", "更新门：旧状态占 z，\n候选状态占 1 − z"),
        ORANGE,
        (3, 0.9),
    )
    s.box(11.1, 0.8, ("new state\n$h_t$", "新状态\n$h_t$"), GREY, (1.5, 0.9))
    s.box(3.3, 2.2, ("reset gate:\nmultiply by $r$", "重置门：\n乘以 r"), ORANGE, (2, 0.9))
    s.box(6.1, 2.2, ("candidate\n$\\tilde h_t$", "候选状态\n$\\tilde h_t$"), BLUE, (1.8, 0.9))
    s.box(6.1, 3.55, ("word\n$x_t$", "当前词\n$x_t$"), GREY, (1.8, 0.8))
    s.arrow((1.75, 0.8), (6.8, 0.8), 2)
    s.text(4.2, 0.5, ("the direct path, on which memory lasts", "直通路径：记忆由此得以保持"))
    s.arrow((9.8, 0.8), (10.35, 0.8), 2)
    s.arrow((1, 1.25), (2.3, 2.2), bend=0.3)
    s.arrow((4.3, 2.2), (5.2, 2.2))
    s.arrow((6.1, 3.15), (6.1, 2.65))
    s.arrow((7, 2.2), (8.3, 1.25), bend=0.3)
    s.text(9.9, 3, ("$z$ and $r$ are computed\nfrom $x_t$ and $h_{t-1}$", "z 和 r 都由当前词\n与旧状态算出"))


@_diagram
def attention(s: Sketch) -> None:
    s.size(3.9)
    scores = np.array([0.0, 1.0, 0.0, 2.0])
    weights = np.exp(scores) / np.exp(scores).sum()
    s.box(7.2, 0.5, ("weighted sum of the states", "各状态的加权和"), ORANGE, (6, 0.6))
    for y, title in [
        (1.9, ("weight (softmax)", "权重（softmax）")),
        (2.6, ("score", "得分")),
        (3.3, ("state", "状态")),
    ]:
        s.text(2.7, y, title, ha="right")
    s.row(4, 1.9, [*(f"{weight:.2f}" for weight in weights), 0], [BLUE] * 4 + [GREY], 1.6)
    s.row(4, 2.6, [*scores, "−∞"], [WHITE] * 4 + [GREY], 1.6)
    s.row(4, 3.3, ["外观", "漂亮", "但是", "费油", "[PAD]"], [WHITE] * 4 + [GREY], 1.6)
    for number, weight in enumerate(weights):
        s.arrow((4 + 1.6 * number, 1.65), (4.8 + 1.2 * number, 0.85), 7 * weight)


@_diagram
def slcabg(s: Sketch) -> None:
    s.size(2.2)
    s.chain([
        (("Vectors ×\nlexicon", "词向量 ×\n词典权重"), "SL\n(words, width)"),
        (("Convolution", "卷积"), "C\n(words, 3 × filters)"),
        (("k-max\npooling", "k-max\n池化"), "\n(k, 3 × filters)"),
        ("BiGRU", "BG\n(k, 2 × units)"),
        (("Attention", "注意力"), "A\n(2 × units)"),
        ("Dense,\nsigmoid", "\n(1)"),
    ])  # fmt: skip


@_diagram
def folds(s: Sketch) -> None:
    s.size(3.5)
    for fold in range(5):
        y = 0.5 + 0.6 * fold
        s.text(1.7, y, (f"fold {fold + 1}", f"第 {fold + 1} 折"), ha="right")
        parts = [("test", "测试") if part == fold else ("train", "训练") for part in range(5)]
        s.row(2.7, y, parts, [ORANGE if part == fold else BLUE for part in range(5)], 1.4)
        s.arrow((9.1, y), (9.8, y))
        s.text(10, y, (f"score {fold + 1}", f"得分 {fold + 1}"), ha="left")


@_diagram
def three_sets(s: Sketch) -> None:
    s.size(2.2)
    s.chain([
        (("Training set", "训练集"), ("fits the vocabulary\nand the weights", "确定词表\n和权重")),
        (("Validation set", "验证集"), ("chooses the settings\nand the epoch", "选择超参数\n和训练轮数")),
        (("Test set", "测试集"), ("only measures,\nand chooses nothing", "只用来评估，\n不参与任何选择")),
    ])  # fmt: skip


@_diagram
def self_attention(s: Sketch) -> None:
    s.size(3.6)
    tokens, weights = list("苹果很甜"), [0.3, 0.2, 0.1, 0.4]
    s.text(2.3, 3.1, ("keys and values", "键和值"), ha="right")
    s.text(2.3, 0.5, ("new vectors", "新的向量"), ha="right")
    for number, (token, weight) in enumerate(zip(tokens, weights, strict=True)):
        x = 3.4 + 1.8 * number
        s.box(x, 3.1, token, BLUE)
        s.box(x, 0.5, token, ORANGE if number == 1 else GREY)
        s.arrow((x, 2.8), (4.8 + 0.27 * number, 0.85), 8 * weight)
        s.text(x + 0.45, 2.6, str(weight))
    note = (
        "The query of 果 meets\nevery key. Each other\ntoken does the same.",
        "“果”的查询与所有\n的键逐一比较，\n其余各字也是如此",
    )
    s.text(10.4, 1.6, note)


@_diagram
def bert(s: Sketch) -> None:
    s.size(3.3)
    x = s.chain([
        (("Token +\nposition", "字向量 +\n位置向量"), "[CLS] 屏 幕 … [SEP]"),
        (("Self-\nattention", "自注意力"), ("tokens exchange\ninformation", "各字交换信息")),
        (("Add and\nnormalise", "残差相加\n层归一化"), ""),
        (("Feed-\nforward", "前馈网络"), ("each token alone", "各字单独计算")),
        (("Add and\nnormalise", "残差相加\n层归一化"), ""),
        (("States", "状态"), ("768 numbers\nfor each token", "每个字\n768 个数")),
    ], y=1.6)  # fmt: skip
    for start, end in [(2, x[2]), (6, x[4])]:
        s.axes.plot([start, start, end], [1.6, 0.85, 0.85], color=INK, lw=1)
        s.arrow((end, 0.85), (end, 1.15))
    s.axes.fill([1.92, 10.08, 10.08, 1.92], [0.15, 0.15, 3.05, 3.05], color=GREEN, alpha=0.4, zorder=0)
    s.text(
        6,
        0.45,
        ("One encoder block. BERT has 12, one after another.", "一个编码器块；BERT 由 12 个这样的块串联而成"),
    )


@_diagram
def dimensions(s: Sketch) -> None:
    s.size(2.2)
    s.chain([
        (("Review", "评论"), "屏幕很好，但是电池太差"),
        (("Clauses", "切分小句"), "屏幕很好\n电池太差"),
        (("Dimension", "判断维度"), ("screen\nbattery", "屏幕\n电池")),
        (("Polarity", "判断极性"), "+0.9\n−0.8"),
        (("Mean for each\ndimension", "按维度\n求平均"), ("over all reviews", "汇总全部评论")),
    ])  # fmt: skip


@_diagram
def bilstm_cnn(s: Sketch) -> None:
    s.size(1.9)
    s.chain([
        (("Word\nvectors", "词向量"), "(words, width)"),
        ("BiLSTM", "(words, 2 × units)"),
        (("Convolution", "卷积"), "(words, 3 × filters)"),
        (("Max\npooling", "最大池化"), "(3 × filters)"),
        ("Dense, ReLU,\nDropout", "(filters)"),
        ("Dense,\nsigmoid", "(1)"),
    ])  # fmt: skip


@_diagram
def replication(s: Sketch) -> None:
    s.size(2.1)
    s.chain([
        (("Claim", "明确论断"), ("which is better,\nby what measure", "谁比谁好，\n用什么指标")),
        (("Rebuild", "重建模型"), ("the network and\na strong baseline", "论文的网络\n和较强的基线")),
        (("Plan", "确定方案"), ("data, settings\nand deviations", "数据、超参数、\n与原文的差异")),
        (("Run", "运行实验"), ("both models on\nthe same folds", "两个模型\n使用相同的各折")),
        (("Verdict", "作出判定"), ("from the interval,\nwith its limits", "依据置信区间，\n说明适用范围")),
    ])  # fmt: skip


@_diagram
def verdicts(s: Sketch) -> None:
    s.size(4)
    zero = 7.4
    cases: list[tuple[Words, float, float]] = [
        (("holds", "成立"), 0.6, 3),
        (("reversed", "结果相反"), -3.2, -0.7),
        (("no difference", "无实质差异"), -0.5, 0.7),
        (("not distinguishable", "无法判定"), -1.6, 3.2),
    ]
    s.axes.fill([zero - 1, zero + 1, zero + 1, zero - 1], [0.2, 0.2, 3, 3], color=GREY)
    s.axes.plot([zero, zero], [0.2, 3], "--", color=INK, lw=1)
    for number, (word, low, high) in enumerate(cases):
        y = 0.6 + 0.65 * number
        s.text(3.2, y, word, ha="right")
        s.axes.errorbar(
            zero + (low + high) / 2, y, xerr=(high - low) / 2, fmt="o", capsize=5, color="#0072B2"
        )
    s.arrow((3.6, 3), (11.3, 3))
    for points, label in [(-1, "−1"), (0, "0"), (1, "1")]:
        s.text(zero + points, 3.25, label)
    s.text(
        zero, 3.7, ("better − worse, in points, with its 95% interval", "得分之差（百分点）及其 95% 置信区间")
    )
