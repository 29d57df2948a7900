"""Start a language's word list: python scripts/list_language.py CODE [WORDS]

It writes the commonest words by wordfreq (Speer, CC BY-SA 4.0). That is enough to know the language and
leave it unread. To have it read, list some thousands, add a tab and a gloss to each, and rename it .tsv.
"""

import sys

from wordfreq import top_n_list

from saywhy.text.language import FOLDER

if __name__ == "__main__":
    code, count = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 1000
    words = [word for word in top_n_list(code, count) if word.isalpha()]
    (FOLDER / f"{code}.txt").write_text("\n".join(words) + "\n", "utf-8")
