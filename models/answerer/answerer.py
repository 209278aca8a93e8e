"""The LLM names an option: one prefill of a short prompt and graph tokens, then a softmax over letters."""

import math
from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from models.answerer.gnn import GraphEncoder, GraphInput
from models.answerer.llm import ANSWER_CUE, LanguageModel
from models.answerer.prompt import Prompt, is_open_choice, priors, write_prompt
from models.case import Case
from models.embedder import Embedder
from models.weights import Weights

_FIRST_GAIN = 0.1  # of the LLM's logits beside the scorer's, until training has earned it more


class Tuning(nn.Module):
    """All that is trained, around the frozen decoder."""

    def __init__(self, llm: LanguageModel, embedder: Embedder) -> None:
        super().__init__()
        self.encoder = GraphEncoder(embedder.width, llm.width).to(llm.device)
        self.vote = nn.Linear(llm.width, 1, bias=False, device=llm.device)
        self.decoder = llm.adapted()
        self.log_gain = nn.Parameter(torch.tensor(math.log(_FIRST_GAIN), device=llm.device))

    def trained(self) -> dict[str, nn.Parameter]:
        return {name: parameter for name, parameter in self.named_parameters() if parameter.requires_grad}


class Answerer:
    """Many may share one `LanguageModel`, from any thread. Without weights it answers from the text alone."""

    def __init__(self, llm: LanguageModel, embedder: Embedder, weights: Weights | None = None) -> None:
        self.llm, self.embedder = llm, embedder
        self.tuning: Tuning | None = None
        if weights:
            self._load(weights.tensors)

    @classmethod
    def fresh(cls, llm: LanguageModel, embedder: Embedder) -> Self:
        """With a GNN and an adapter that are yet to be trained."""
        answerer = cls(llm, embedder)
        answerer.tuning = Tuning(llm, embedder)
        return answerer

    def copy(self) -> Self:
        """One that can be trained while this one goes on answering. It is fresh if this one is untuned."""
        if not self.tuned:
            return self.fresh(self.llm, self.embedder)
        twin = type(self)(self.llm, self.embedder)
        twin._load(self.tensors())
        return twin

    @property
    def tuned(self) -> bool:
        return self.tuning is not None

    def tensors(self) -> dict[str, Tensor]:
        trained = self.tuning.trained() if self.tuning else {}
        return {name: parameter.detach().clone() for name, parameter in trained.items()}

    @torch.no_grad()
    def encode(self, case: Case) -> Tensor | None:
        """(options + 1, width): a token for each option, then one for the whole subgraph."""
        return self.graph_tokens(case)

    @torch.no_grad()
    def choose(self, case: Case, tokens: Tensor | None) -> list[float]:
        """The probability of each option, then of "none" if the case allows it."""
        if len(priors(case)) < 2:
            return [1.0] * len(priors(case))
        return self.logits([case], [tokens])[0].softmax(0).tolist()

    def graph_tokens(self, case: Case) -> Tensor | None:
        if self.tuning is None:
            return None
        tokens: Tensor = self.tuning.encoder(GraphInput.of(case, self.embedder, self.llm.device))
        return tokens * self.llm.letter_vectors.std()

    def logits(self, cases: Sequence[Case], tokens: Sequence[Tensor | None]) -> list[Tensor]:
        """For each case, its priors plus the LLM's correction to them."""
        prompts = [write_prompt(self.llm, case) for case in cases]
        texts = [self.llm.embed(prompt.tokens) for prompt in prompts]
        endings = [self._ending(*pair) for pair in zip(prompts, tokens, strict=True)]
        letter_logits = self.llm.letter_logits(self._last_states(texts, endings))  # (cases, 26)
        gain = self.tuning.log_gain.exp() if self.tuning else _FIRST_GAIN
        logits = []
        for case, prompt, row in zip(cases, prompts, letter_logits, strict=True):
            # Centred, so that an option which was not shown is neither helped nor harmed.
            said = row[prompt.letters] - row[prompt.letters].mean()
            prior = torch.tensor(priors(case), dtype=torch.float32, device=row.device)
            shown = torch.tensor(prompt.shown, device=row.device)
            logits.append(prior.index_add(0, shown, said if is_open_choice(case) else gain * said))
        return logits

    def votes(self, tokens: Tensor) -> Tensor:
        """How far each graph token speaks for its option, or the subgraph's for "none", as a logit."""
        assert self.tuning is not None
        votes: Tensor = self.tuning.vote(tokens / self.llm.letter_vectors.std())
        return votes[:, 0]

    def _ending(self, prompt: Prompt, tokens: Tensor | None) -> Tensor:
        """The graph tokens and the cue to answer.

        An option's token is marked with its letter. The subgraph's is marked with a blend of letters, by
        the tokens' votes, and stands where an answer would. LLMs copy such a thing untaught, so training
        need not first discover how a letter is tied to a token.
        """
        cue = self.llm.embed(self.llm.tokens(ANSWER_CUE))
        if tokens is None:
            return cue
        letters = self.llm.letter_vectors[prompt.letters]
        options = [i for i in prompt.shown if i < len(tokens) - 1]
        marked = tokens[options] + letters[: len(options)]
        whole = tokens[-1] + self.votes(tokens)[prompt.shown].softmax(0) @ letters
        return torch.cat([marked, cue, whole[None], cue]).to(cue.dtype)

    def _last_states(self, texts: list[Tensor], endings: list[Tensor]) -> Tensor:
        """(cases, width): the decoder's state after each text and its ending."""
        decoder = self.tuning.decoder if self.tuning else self.llm.model.base_model
        (text, text_mask), (ending, ending_mask) = _padded(texts), _padded(endings)
        mask = torch.cat([text_mask, ending_mask], 1)
        positions = (mask.cumsum(1) - 1).clamp(min=0)
        if torch.is_grad_enabled():
            # The same sum in two passes. The text's pass has no gradient below the adapted layers,
            # so only the few tokens of the ending are differentiated all the way down.
            length = text.shape[1]
            cache = decoder(
                inputs_embeds=text,
                attention_mask=text_mask,
                position_ids=positions[:, :length],
                use_cache=True,
            ).cache
            inputs, positions = ending, positions[:, length:]
        else:
            inputs, cache = torch.cat([text, ending], 1), None
        states: Tensor = decoder(
            inputs_embeds=inputs,
            attention_mask=mask,
            position_ids=positions,
            cache=cache,
            use_cache=cache is not None,
        ).last_hidden_state
        return states[:, -1]

    def _load(self, tensors: dict[str, Tensor]) -> None:
        tuning = Tuning(self.llm, self.embedder)
        if {n: p.shape for n, p in tuning.trained().items()} != {n: t.shape for n, t in tensors.items()}:
            raise ValueError(f"These answerer weights do not fit {self.llm.name} with {self.embedder.name}.")
        tuning.load_state_dict(tensors, strict=False)
        self.tuning = tuning


def _padded(rows: list[Tensor]) -> tuple[Tensor, Tensor]:
    """(rows, longest, width), padded on the left, and the mask of what is not padding."""
    present = [torch.ones(len(row), dtype=torch.long, device=row.device) for row in rows]
    return (
        pad_sequence(rows, batch_first=True, padding_side="left"),
        pad_sequence(present, batch_first=True, padding_side="left"),
    )
