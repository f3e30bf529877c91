import ast
import re
import tomllib
from pathlib import Path
from string import Formatter

import pytest
from jinja2 import Environment, nodes

import kerasenti
from kerasenti import KerasentiError
from kerasenti.plotting.messages import _, catalogue, language, sentences, stored

PACKAGE = Path(kerasenti.__file__).parent


def marked_messages():
    """Every literal inside _() or N_(), in the source and the templates."""
    for path in PACKAGE.rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(call, ast.Call) and getattr(call.func, "id", "") in ("_", "N_"):
                assert not isinstance(call.args[0], ast.JoinedStr), f"an f-string in {path}"
                if isinstance(call.args[0], ast.Constant):
                    yield call.args[0].value
    for path in PACKAGE.rglob("*.html"):
        for call in Environment().parse(path.read_text(encoding="utf-8")).find_all(nodes.Call):
            if getattr(call.node, "name", "") == "_" and isinstance(call.args[0], nodes.Const):
                yield call.args[0].value


def recipe_prose(table):
    """What the built-in studies and papers say in their reports."""
    for key, value in table.items():
        if key in ("about", "corpus_note", "text", "untestable", "label", "note"):
            yield value
        elif key == "together":
            yield from value
        else:
            for inner in value if isinstance(value, list) else [value]:
                yield from recipe_prose(inner) if isinstance(inner, dict) else ()


def test_the_catalogue_has_every_message_and_no_others():
    marked, translated = set(marked_messages()), {key for key, text in catalogue("zh").items() if text}
    assert marked - translated == set()
    assert translated - marked == set()


@pytest.mark.parametrize("context", [None, "stored"])
def test_a_translation_has_the_fields_of_its_message(context):
    def fields(text):
        return {(name, spec) for _text, name, spec, _conversion in Formatter().parse(text) if name}

    for english, chinese in catalogue("zh", context).items():
        assert fields(english) == fields(chinese), english


def test_the_built_in_recipes_are_translated():
    files = [path for kind in ("papers", "studies") for path in (PACKAGE / "recipes" / kind).rglob("*.toml")]
    prose = {text for path in files for text in recipe_prose(tomllib.loads(path.read_text(encoding="utf-8")))}
    with language("zh"):
        assert len(prose) > 40
        assert {text for text in prose if stored(text) == text} == set()


def test_templates_have_no_english_outside_the_catalogue():
    for path in (PACKAGE / "plotting" / "templates").glob("*.html"):
        page = re.sub(r"(?s){% block style %}.*?{% endblock %}", "", path.read_text(encoding="utf-8"))
        data = Environment().parse(page).find_all(nodes.TemplateData)
        text = re.sub(
            r"(?s)<style>.*</style>|<[^>]*>|&\w+;|kerasenti", "", "".join(each.data for each in data)
        )
        assert not re.findall("[A-Za-z]{2,}", text), path


def test_the_language_lasts_for_its_block():
    with language("zh"):
        assert sentences(_("Study: {name}", name="{x}。"), "", "下一句。") == "实验：{x}。下一句。"
    assert _("Study: {name}", name="{x}") == "Study: {x}"
    with pytest.raises(KerasentiError, match="Choose from: en, zh"), language("fr"):
        pass


def test_stored_text_is_matched_by_pattern_and_users_text_is_kept():
    with language("zh"):
        assert stored("Typical of negative") == "负面评论的特征词"
        assert stored("My own {claim}") == "My own {claim}"
