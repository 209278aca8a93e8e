"""Sentence and word vectors from one sentence-transformers model."""

from collections.abc import Sequence
from threading import Lock

import numpy as np
import numpy.typing as npt
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.util import batch_to_device

from models.precision import fast_dtype

Vectors = npt.NDArray[np.float32]

_BATCH = 64
_CACHED_TEXTS = 200_000
_LONGEST_TEXT = 128  # word pieces


class Embedder:
    def __init__(self, name: str, device: torch.device) -> None:
        self.name = name
        self._model = SentenceTransformer(name, device=str(device)).to(fast_dtype(device)).eval()
        self._model.max_seq_length = min(self._model.max_seq_length or _LONGEST_TEXT, _LONGEST_TEXT)
        self._vocabulary = frozenset(self._model.tokenizer.get_vocab())
        self._cache: dict[str, Vectors] = {}
        self._lock = Lock()  # a fast tokenizer cannot be used by two threads at once
        self.width = int(self.embed(["graph"]).shape[1])

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector for each text."""
        if not texts:
            return np.zeros((0, self.width), np.float32)
        order = np.argsort([len(text) for text in texts])  # so that a batch has little padding
        batches = np.split(order, range(_BATCH, len(order), _BATCH))
        vectors = torch.cat([self._embed_batch([texts[i] for i in batch]) for batch in batches])
        return torch.nn.functional.normalize(vectors[order.argsort()], dim=-1).numpy()

    @torch.no_grad()
    def _embed_batch(self, texts: list[str]) -> torch.Tensor:
        """Not by `encode`, all of which would need the lock: a question would wait on background work."""
        with self._lock:
            pieces = self._model.preprocess(texts)
        vectors: torch.Tensor = self._model(batch_to_device(pieces, self._model.device))["sentence_embedding"]
        return vectors.float().cpu()

    def embed_cached(self, texts: Sequence[str]) -> Vectors:
        """As `embed`, for texts that come up again and again."""
        if len(self._cache) > _CACHED_TEXTS:
            self._cache = {}
        cache = self._cache
        if missing := [text for text in dict.fromkeys(texts) if text not in cache]:
            cache.update(zip(missing, self.embed(missing), strict=True))
        return np.array([cache[text] for text in texts], dtype=np.float32).reshape(len(texts), self.width)

    def is_common(self, word: str) -> bool:
        """Whether the word is frequent enough in English to be whole in the model's vocabulary."""
        return word in self._vocabulary or word.removesuffix("s") in self._vocabulary

    @torch.no_grad()
    def words_in_context(self, sentences: Sequence[Sequence[str]]) -> list[torch.Tensor]:
        """For each sentence, (words, 2 * width): the middle layer, for syntax, and the last, for meaning."""
        with self._lock:
            pieces = self._model.tokenizer(
                [list(words) for words in sentences],
                is_split_into_words=True,
                padding=True,
                truncation=True,
                max_length=512,
                return_tensors="pt",
            )
        encoder = self._model[0].get_submodule("auto_model")
        layers = encoder(**pieces.to(self._model.device), output_hidden_states=True).hidden_states
        states = torch.cat([layers[len(layers) // 2], layers[-1]], dim=-1).float().cpu()
        pooled = []
        for row, words in enumerate(sentences):
            owners = torch.tensor([-1 if word is None else word for word in pieces.word_ids(row)])
            belongs = (owners == torch.arange(len(words))[:, None]).float()  # (words, pieces)
            pooled.append(belongs @ states[row] / belongs.sum(1, keepdim=True).clamp(min=1))
        return pooled
