"""The ways in which a config makes a vocabulary: from the data, from stored files, or from both."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field, PositiveInt

from gistnlp.config import FromParent, InputFile
from gistnlp.data.vocabulary.files import read_vocabulary
from gistnlp.data.vocabulary.vectors import words_with_vectors
from gistnlp.data.vocabulary.vocabulary import NON_PADDED, PADDING_TOKEN, UNKNOWN_TOKEN, Counts, Vocabulary
from gistnlp.errors import ConfigurationError, suggest


@Vocabulary.register("from_instances")
class CountedVocabulary(Vocabulary):
    """The strings of the training data, most frequent first.

    Args:
        counts: How often each string occurs.
        min_count: For each namespace, how often a string must occur to be kept.
        max_vocab_size: How many strings to keep, in all padded namespaces or in each named one.
        non_padded_namespaces: Patterns of the namespaces that have no padding or unknown entry.
        tokens_to_add: For each namespace, strings to add whether or not they occur.
        pretrained_files: For each namespace, a file of word vectors. Its words need not reach `min_count`.
        only_include_pretrained_words: Keep only words that reach `min_count` and are in that file.
        min_pretrained_embeddings: For each namespace, how many of that file's first words to add; -1 is all.
        padding_token: The string of id 0.
        oov_token: The string of id 1, which unknown words get.
    """

    def __init__(
        self,
        counts: Annotated[Counts, FromParent("counts")],
        min_count: dict[str, int] | None = None,
        max_vocab_size: PositiveInt | dict[str, PositiveInt] | None = None,
        non_padded_namespaces: Sequence[str] = NON_PADDED,
        tokens_to_add: dict[str, list[str]] | None = None,
        pretrained_files: dict[str, InputFile] | None = None,
        only_include_pretrained_words: bool = False,
        min_pretrained_embeddings: dict[str, Annotated[int, Field(ge=-1)]] | None = None,
        padding_token: str = PADDING_TOKEN,
        oov_token: str = UNKNOWN_TOKEN,
    ) -> None:
        start: dict[str, Any] = {"non_padded_namespaces": non_padded_namespaces}
        start["special_tokens"] = (padding_token, oov_token)
        super().__init__(**start | self._stored())
        min_count, files, firsts = min_count or {}, pretrained_files or {}, min_pretrained_embeddings or {}
        if not isinstance(max_vocab_size, dict):
            max_vocab_size = {name: max_vocab_size for name in counts if max_vocab_size and self._is_padded(name)}
        for namespace in {*min_count, *max_vocab_size, *files} - set(counts):
            raise ConfigurationError(f"the data has no namespace {namespace!r}. {suggest(namespace, counts)}")
        for namespace in set(firsts) - set(files):
            raise ConfigurationError(f"min_pretrained_embeddings needs one of pretrained_files for {namespace!r}.")
        for namespace, counter in counts.items():
            listed = dict.fromkeys(words_with_vectors(files[namespace])) if namespace in files else {}
            rule = all if only_include_pretrained_words and namespace in files else any
            for token, count in counter.most_common(max_vocab_size.get(namespace)):
                if rule([count >= min_count.get(namespace, 1), token in listed]):
                    self.add_token_to_namespace(token, namespace)
            first = firsts.get(namespace, 0)
            self._add({namespace: list(listed)[: None if first < 0 else first]})
        self._add(tokens_to_add or {})

    def _stored(self) -> dict[str, Any]:
        """The arguments of a vocabulary to start from."""
        return {}


@Vocabulary.register("extend")
class ExtendedVocabulary(CountedVocabulary):
    """A stored vocabulary, followed by the new strings of the training data.

    Args:
        directory: A vocabulary's folder, a run folder or an archive.
    """

    def __init__(self, directory: InputFile, **kwargs: Any) -> None:
        self._directory = directory
        super().__init__(**kwargs)

    def _stored(self) -> dict[str, Any]:
        return read_vocabulary(self._directory)


@Vocabulary.register("from_files")
def _from_files(directory: InputFile, padding_token: str = PADDING_TOKEN, oov_token: str = UNKNOWN_TOKEN) -> Vocabulary:
    """A stored vocabulary, as it is.

    Args:
        directory: A vocabulary's folder, a run folder or an archive.
        padding_token: The string of id 0.
        oov_token: The string of id 1, which unknown words get.
    """
    return ExtendedVocabulary(directory, counts={}, padding_token=padding_token, oov_token=oov_token)
