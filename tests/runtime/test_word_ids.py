import pickle

from hypothesis import given
from hypothesis import strategies as st

from kerasenti.runtime.word_ids import WordIds
from kerasenti.text import Tokenizer, Vocabulary

TOKENIZER = Tokenizer(stopwords=("的",), whole_words=("房间",))
VOCABULARY = Vocabulary(["房间", "干", "好"])
WORD_IDS = WordIds(TOKENIZER, VOCABULARY)


@given(st.lists(st.sampled_from(["房间", "干净", "的", " ", "好", "wifi"])))
def test_remembered_ids_are_those_of_the_tokenizer_and_vocabulary(words):
    expected = VOCABULARY.encode(TOKENIZER.tokens(words)).tolist()
    assert WORD_IDS.encode(words).tolist() == expected
    assert pickle.loads(pickle.dumps(WORD_IDS)).encode(words).tolist() == expected
