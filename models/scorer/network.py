"""A pointer network: it spells a reading token by token, aligning each with the words of the question.

It knows a property only by how its name matches those words, which is why it carries over to new graphs.
Shapes: Q questions, R readings of each, W words, C tokens, H heads, D width.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kg.readings.tokens import Op
from models.calibration import NEUTRAL, Calibration
from models.scorer.features import TRAITS, Features
from models.scorer.traits import STATE_TRAITS, Pair, Word

WIDTH = 192
HEADS = 4
_LAYERS = 2
_TEXT_RANK = 40  # small, so that names are compared rather than learnt by heart
_MATCH_RANK = 16
_LEFTOVER = 32
_OVERLAPS = 4
_WORD_DROPOUT = (
    0.0,
    0.1,
    0.25,
    0.8,
)  # one is drawn for each question, so that no topic can stand in for syntax
_TEXT_DROPOUT = 0.25
IMPOSSIBLE = -1e4


class Batch(NamedTuple):
    words: Tensor
    word_traits: Tensor
    texts: Tensor
    traits: Tensor
    pairs: Tensor
    is_word: Tensor

    @classmethod
    def of(cls, questions: Sequence[Features], device: torch.device) -> "Batch":
        width = questions[0].words.shape[1]
        fields = (
            [q.words for q in questions],
            [q.word_traits for q in questions],
            [np.array(q.texts, np.float32).reshape(-1, width) for q in questions],
            [q.traits for q in questions],
            [q.pairs for q in questions],
        )
        is_word = padded([np.ones(len(q.words), bool) for q in questions]).to(device)
        return cls._make([*(padded(field).to(device, torch.float32) for field in fields), is_word])


class Memory(NamedTuple):
    """What stays the same while a question's readings are spelt."""

    keys: Tensor  # (Q, H, W, D / H)
    values: Tensor  # (Q, H, W, D / H)
    padding: Tensor  # (Q, 1, 1, W)
    needs: Tensor  # (Q, W, _LEFTOVER): what each word asks for, until some token accounts for it
    tokens: Tensor  # (Q, C, D)
    matches: Tensor  # (Q, H * W, C)
    claims: Tensor  # (Q, C, W): logits that a token accounts for a word
    summary: Tensor  # (Q, D)
    overlaps: Tensor  # (Q, C, _OVERLAPS * W): how far each token's own text accounts for each word


class Progress(NamedTuple):
    """Where each reading has got to; all (Q, R, ...)."""

    hidden: Tensor
    cell: Tensor
    thought: Tensor
    last_token: Tensor
    focus: Tensor  # (Q, R, W)
    covered: Tensor  # (Q, R, W)
    met: Tensor  # (Q, R, _OVERLAPS * W): the greatest overlap of any token so far


class Scorer(nn.Module):
    def __init__(self, text_width: int) -> None:
        super().__init__()
        self.text_width = text_width
        self.calibration = NEUTRAL
        self.read_word = nn.Linear(3 * text_width, WIDTH)
        self.read_word_traits = nn.Linear(len(Word), WIDTH)
        self.order = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True, bidirectional=True)
        layer = nn.TransformerEncoderLayer(
            WIDTH, HEADS, 2 * WIDTH, 0.0, "gelu", batch_first=True, norm_first=True
        )
        self.encoder = nn.TransformerEncoder(layer, _LAYERS, nn.LayerNorm(WIDTH), enable_nested_tensor=False)

        self.operators = nn.Parameter(torch.randn(len(Op), WIDTH) * 0.5)
        self.read_text = nn.Linear(text_width, _TEXT_RANK, bias=False)
        self.read_candidate = nn.Linear(3 * _TEXT_RANK + TRAITS + len(Pair), WIDTH)
        self.compare = nn.Sequential(nn.Linear(len(Pair), 24), nn.ReLU(), nn.Linear(24, HEADS + 1))
        self.word_side = nn.Linear(WIDTH, (HEADS + 1) * _MATCH_RANK)
        self.token_side = nn.Linear(WIDTH, _MATCH_RANK)
        self.aligned = nn.Linear(WIDTH, WIDTH)
        self.token_norm = nn.LayerNorm(WIDTH)

        self.recall = nn.Linear(WIDTH, 2 * WIDTH + _LEFTOVER)
        self.read_state = nn.Linear(STATE_TRAITS, WIDTH)
        self.cell = nn.LSTMCell(2 * WIDTH, WIDTH)
        self.query = nn.Linear(WIDTH, WIDTH + 4 * HEADS)
        self.think = nn.Sequential(nn.Linear(2 * WIDTH + _LEFTOVER, WIDTH), nn.GELU(), nn.LayerNorm(WIDTH))
        self.point = nn.Linear(WIDTH, WIDTH + 5)
        self.read_unmet = nn.Linear(2 * _OVERLAPS, WIDTH, bias=False)
        self.weigh_gains = nn.Linear(WIDTH, _OVERLAPS)
        self.cover = nn.Parameter(torch.tensor(2.0))

    @classmethod
    def of(cls, tensors: dict[str, Tensor], calibration: Calibration = NEUTRAL) -> "Scorer":
        scorer = cls(tensors["read_text.weight"].shape[1])
        scorer.load_state_dict(tensors)
        scorer.calibration = calibration
        return scorer.eval()

    def encode(self, batch: Batch) -> Memory:
        count, length = batch.is_word.shape
        vectors = functional.layer_norm(torch.unflatten(batch.words, 2, (3, -1)), (self.text_width,)).flatten(
            2
        )
        texts = self.read_text(torch.unflatten(batch.texts, 2, (3, -1)) * self.text_width**0.5)
        if self.training:
            is_content = batch.word_traits[..., [Word.CONTENT]]
            rates = vectors.new_tensor(_WORD_DROPOUT)[torch.randint(len(_WORD_DROPOUT), (count, 1, 1))]
            dropped = torch.rand_like(is_content) < rates * is_content
            vectors = vectors * ~dropped
            texts = texts * (torch.rand_like(texts[..., :1]) > _TEXT_DROPOUT)
        words = self._dropout(self.read_word(vectors)) + self.read_word_traits(batch.word_traits * 4)
        words = self.encoder(
            words + self._in_order(words, batch.is_word), src_key_padding_mask=~batch.is_word
        )
        words = self._dropout(words)
        padding = torch.where(batch.is_word, 0.0, IMPOSSIBLE)

        candidates = self.read_candidate(
            torch.cat([texts.flatten(2), batch.traits * 3, batch.pairs.amax(1) * 3], 2)
        )
        tokens = torch.cat([self.operators.expand(count, -1, -1), candidates], 1)
        learnt = self.word_side(words).unflatten(2, (HEADS + 1, -1)).transpose(1, 2)
        learnt = learnt @ self.token_side(tokens).transpose(1, 2)[:, None] / _MATCH_RANK
        measured = functional.pad(self.compare(batch.pairs * 4).permute(0, 3, 1, 2) * 3, (len(Op), 0))
        matches = learnt + measured  # (Q, H + 1, W, C)
        claims = matches[:, HEADS].transpose(1, 2) - 2 + padding[:, None]
        shares = claims.sigmoid()
        tokens = self.token_norm(tokens + shares / (shares.sum(2, keepdim=True) + 0.5) @ self.aligned(words))

        keys, values, needs = self.recall(words).split([WIDTH, WIDTH, _LEFTOVER], 2)
        keys, values = (part.unflatten(2, (HEADS, -1)).transpose(1, 2) for part in (keys, values))
        present = batch.is_word[..., None]
        return Memory(
            keys.contiguous(),
            values.contiguous(),
            padding[:, None, None],
            functional.softplus(needs - 1) * present,
            tokens,
            matches[:, :HEADS].reshape(count, HEADS * length, -1),
            claims,
            (words * present).sum(1) / present.sum(1),
            functional.pad(_overlaps(batch), (0, 0, len(Op), 0)),
        )

    def begin(self, memory: Memory, readings: int) -> Progress:
        summary = memory.summary[:, None].expand(-1, readings, -1)
        nowhere = summary.new_zeros(*summary.shape[:2], memory.needs.shape[1])
        first = memory.tokens[:, :1].expand_as(summary)
        return Progress(
            summary.tanh(),
            summary,
            torch.zeros_like(summary),
            first,
            nowhere,
            nowhere,
            nowhere.repeat(1, 1, _OVERLAPS),
        )

    def step(self, memory: Memory, at: Progress, state: Tensor, support: Tensor) -> tuple[Tensor, Progress]:
        """Log-probabilities (Q, R, C) of the next token. `support` is NaN for a token not on offer."""
        given = torch.cat([at.last_token + self.read_state(state * 2), at.thought], 2)
        recurrent = self.cell(given.flatten(0, 1), (at.hidden.flatten(0, 1), at.cell.flatten(0, 1)))
        hidden, cell = (part.view_as(at.hidden) for part in recurrent)

        query, steer = (
            part.unflatten(2, (HEADS, -1)).transpose(1, 2) for part in self.query(hidden).split(WIDTH, 2)
        )
        passed, just_after = at.focus.cumsum(2), functional.pad(at.focus, (1, -1))
        place = torch.stack([at.covered, at.focus, passed, passed - just_after], 2)  # (Q, R, 4, W)
        steered = (steer.transpose(1, 2) @ place).transpose(1, 2) * 4
        attention = (query @ memory.keys.transpose(2, 3) / 4 + steered + memory.padding).softmax(
            3
        )  # (Q, H, R, W)
        seen = (attention @ memory.values).transpose(1, 2).flatten(2)
        uncovered = 1 - at.covered
        # What each token would newly account for, and the most that any would, here or elsewhere.
        gains = (
            torch.unflatten(memory.overlaps[:, None] - at.met[:, :, None], 3, (_OVERLAPS, -1)).amax(4).relu()
        )
        unmet = torch.cat([(gains * ~support.isnan()[..., None]).amax(2), gains.amax(2)], 2)
        thought = self.think(torch.cat([hidden, seen, (uncovered @ memory.needs).log1p()], 2))
        thought = self._dropout(thought + self.read_unmet(unmet * 3))

        pointer, weights = self.point(thought).split(WIDTH, 2)
        known = support.nan_to_num()
        fresh = uncovered @ memory.claims.sigmoid().transpose(1, 2)
        cues = torch.stack(
            [
                (known < 0).float(),
                (known > 0).float(),
                known.clamp(min=0),
                (known == 1).float(),
                fresh.log1p(),
            ],
            3,
        )
        logits = (
            pointer @ memory.tokens.transpose(1, 2) / WIDTH**0.5
            + attention.transpose(1, 2).flatten(2) @ memory.matches
            + (cues * weights[:, :, None]).sum(3)
            + (gains * self.weigh_gains(thought)[:, :, None]).sum(3) * 2
        )
        log_probabilities = logits.masked_fill(support.isnan(), IMPOSSIBLE).log_softmax(2)
        return log_probabilities, at._replace(
            hidden=hidden, cell=cell, thought=thought, focus=attention.mean(1)
        )

    def take(self, memory: Memory, at: Progress, token: Tensor) -> Progress:
        """Move on by the chosen token (Q, R) of each reading."""
        chosen = functional.one_hot(token, memory.tokens.shape[1]).float()
        claimed = (chosen @ memory.claims + self.cover * 2 * at.focus).sigmoid()
        return at._replace(
            last_token=chosen @ memory.tokens,
            covered=at.covered + (1 - at.covered) * claimed,
            met=torch.maximum(at.met, chosen @ memory.overlaps),
        )

    def _in_order(self, words: Tensor, is_word: Tensor) -> Tensor:
        packed = nn.utils.rnn.pack_padded_sequence(words, is_word.sum(1).cpu(), True, enforce_sorted=False)
        return nn.utils.rnn.pad_packed_sequence(self.order(packed)[0], batch_first=True)[0]

    def _dropout(self, values: Tensor) -> Tensor:
        return functional.dropout(values, 0.15, self.training)


def _overlaps(batch: Batch) -> Tensor:
    """Measured, not learnt, so that a word which plainly names something is not overlooked."""
    pairs, is_content = batch.pairs.transpose(1, 2), batch.word_traits[:, None, :, Word.CONTENT]
    named = pairs[..., Pair.IN_SPAN]
    spelt = torch.maximum(pairs[..., Pair.SAME_STEM], 0.7 * pairs[..., Pair.ABBREVIATION])
    meant = ((pairs[..., Pair.NEAREST_WORD] - 0.3) / 0.7).relu()
    kind = torch.maximum(pairs[..., Pair.KIND_SPELT], ((pairs[..., Pair.KIND_MEANT] - 0.3) / 0.7).relu())
    parts = [spelt, meant, torch.maximum(meant, kind), torch.zeros_like(named)]
    return torch.cat([torch.maximum(part, named) * is_content for part in parts], 2)


def padded(arrays: Sequence[np.ndarray], fill: float = 0) -> Tensor:
    """Arrays of one rank, stacked and padded along every axis."""
    stacked = np.full((len(arrays), *np.max([a.shape for a in arrays], axis=0)), fill, arrays[0].dtype)
    for row, array in zip(stacked, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(stacked)
