"""Text that nobody has tuned to: made-up words, a few of them common and most of them rare, as in a language."""

from itertools import accumulate
from random import Random
from string import ascii_letters, digits

_SYLLABLES = [first + second for first in "bdfgklmnprstvzčñ" for second in "aeiouéø"]
_VOCABULARY = 5000


class Prose(Random):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.vocabulary = ["".join(self.choices(_SYLLABLES, k=self.randint(2, 4))) for _ in range(_VOCABULARY)]
        self._zipf = [*accumulate(1 / rank for rank in range(1, _VOCABULARY + 1))]

    def words(self, usual: int) -> str:
        return " ".join(self.choices(self.vocabulary, cum_weights=self._zipf, k=self._about(usual)))

    def lines(self, usual: int) -> str:
        return "".join(f"{self.words(7)}\n" for _ in range(self._about(usual)))

    def paths(self, count: int) -> list[str]:
        """Distinct, one to four folders deep, with about twenty files to a folder."""
        folders = ["/".join(self.choices(self.vocabulary[:40], k=self.randint(1, 4))) for _ in range(1 + count // 20)]
        return [f"{self.choice(folders)}/{self.choice(self.vocabulary)}{number}.txt" for number in range(count)]

    def secret(self) -> str:
        return "".join(self.choices(ascii_letters + digits, k=self.randint(16, 80)))

    def _about(self, usual: int) -> int:
        return max(1, round(usual * self.lognormvariate(0, 0.6)))
