"""The options that say how to read a corpus, and the files that go with one in training."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from fenlei.errors import UsageError
from fenlei.taxonomy import Taxonomy
from fenlei_cli.terminal import plain
from fenlei_trainer.corpus import Reading
from fenlei_trainer.word_lists import read_stopwords, read_user_dictionary

Files = Annotated[tuple[Path, ...], Parameter(show_default=False)]


def notify(note: str) -> None:
    print(plain(note), file=sys.stderr)


@Parameter(name="*", group="Reading files")
@dataclass(frozen=True, kw_only=True)
class CorpusOptions(Reading):
    """How to read a corpus, where the file itself does not settle it.

    Parameters
    ----------
    encoding
        Such as `utf-8`, `gb18030`, `big5` or `utf-16`.
    delimiter
        What stands between a table's cells: one character or more, or `tab`.
    columns
        What each column is, such as `id,-,label,title,text`; `-` leaves one out.
    sheet
        The sheet of a workbook.
    id_field
        The column or JSON field that holds the id.
    title_field
        The column or JSON field that holds the title.
    text_field
        The column or JSON field that holds the text.
    label_field
        The column or JSON field that holds the labels; or one for each level, with commas between.
    label_separator
        What stands between the labels in one cell.
    label_names
        A file that names numbered labels: a name on each line, from 0, or a code and a name.
    skip_invalid
        Count the rows that cannot be read, and go on.
    """

    columns: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None


@Parameter(name="*", group="Taxonomy and words")
@dataclass(frozen=True, kw_only=True)
class TrainingFiles:
    """What training reads besides the corpus.

    Parameters
    ----------
    taxonomy
        The categories: a file of paths, a parent-child table, SKOS, or IPTC's JSON or workbook.
        Without it, they come from the labels.
    language
        The language of the taxonomy's names, such as `zh`. English where there is a choice.
    user_dict
        Phrases to keep as one word, in jieba's format. May repeat.
    stopwords
        Words to ignore, one on each line. May repeat.
    """

    taxonomy: Path | None = None
    language: str | None = None
    user_dict: Files = ()
    stopwords: Files = ()

    def read_taxonomy(self) -> Taxonomy | None:
        from fenlei_trainer.taxonomies import read_taxonomy

        if self.taxonomy is None and self.language is not None:
            raise UsageError("--language chooses among a taxonomy's names; give --taxonomy FILE too.")
        return None if self.taxonomy is None else read_taxonomy(self.taxonomy, self.language, notify)

    def read_phrases(self) -> list[str]:
        return [phrase for path in self.user_dict for phrase in read_user_dictionary(path)]

    def read_stopwords(self) -> list[str]:
        return [word for path in self.stopwords for word in read_stopwords(path)]
