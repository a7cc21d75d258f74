"""Low-rank adaptation (Hu et al. 2022) of a model's pretrained networks, through peft."""

import importlib.util
import logging
from dataclasses import dataclass

from pydantic import PositiveFloat, PositiveInt
from torch import nn

from gistnlp.errors import ConfigurationError
from gistnlp.modules import Rate
from gistnlp.registry import Configurable

logger = logging.getLogger(__name__)


@dataclass(kw_only=True)
class Lora(Configurable):
    """Freezes each Hugging Face network that would be trained, and trains adapters in it. It needs the extra `lora`.

    The rest of the model trains as usual. At the end the adapters are merged, so the archive does not need peft.

    Args:
        rank: The rank of each adapter.
        alpha: An adapter's output is multiplied by `alpha` / `rank`.
        dropout: Dropout on an adapter's input.
        target_modules: The layers to adapt, by the ends of their names, such as `query`. By default, every linear
            layer but the one that scores the vocabulary.
    """

    rank: PositiveInt = 8
    alpha: PositiveFloat = 16
    dropout: Rate = 0.0
    target_modules: list[str] | None = None

    def __post_init__(self) -> None:
        if not importlib.util.find_spec("peft"):
            raise ConfigurationError("this needs peft: pip install 'gistnlp[lora]'.")

    def add_to(self, model: nn.Module) -> None:
        """Put adapters into the model's networks, in place."""
        import peft
        from transformers.pytorch_utils import Conv1D  # GPT-2's linear layer.

        targets: dict[nn.Module, list[str]] = {}
        for network in _networks(model):
            head = getattr(network, "get_output_embeddings", lambda: None)()
            layers = ((name, one) for name, one in network.named_modules() if isinstance(one, nn.Linear | Conv1D))
            if names := [name for name, layer in layers if layer is not head and layer.weight.requires_grad]:
                targets[network] = names
        if not targets:
            raise ConfigurationError("trainer.lora needs a pretrained Hugging Face network that is not frozen.")
        known = [name for names in targets.values() for name in names]
        for end in (end for end in self.target_modules or [] if not _ending_in(known, [end])):
            choices = ", ".join(sorted({name.rpartition(".")[2] for name in known}))
            raise ConfigurationError(f"trainer.lora.target_modules: no layer's name ends in {end!r}. Try: {choices}.")
        for network, names in targets.items():
            network.requires_grad_(False)
            if chosen := _ending_in(names, self.target_modules or names):
                settings = {"r": self.rank, "lora_alpha": self.alpha, "lora_dropout": self.dropout}
                is_transposed = isinstance(network.get_submodule(chosen[0]), Conv1D)
                config = peft.LoraConfig(target_modules=chosen, fan_in_fan_out=is_transposed, **settings)
                peft.inject_adapter_in_model(config, network)
        trained = sum(parameter.numel() for parameter in model.parameters() if parameter.requires_grad)
        logger.info("With LoRA, %s parameters are trained.", f"{trained:,}")

    def merge_into(self, model: nn.Module) -> None:
        """Add each adapter to the weight that it adapts, and remove it."""
        from peft.tuners.lora import LoraLayer

        for name, layer in list(model.named_modules()):
            if isinstance(layer, LoraLayer):
                layer.merge(safe_merge=True)
                model.set_submodule(name, layer.get_base_layer())


def _networks(module: nn.Module) -> list[nn.Module]:
    """The outermost Hugging Face networks, each once."""
    from transformers import PreTrainedModel

    if isinstance(module, PreTrainedModel):
        return [module]
    return list(dict.fromkeys(network for child in module.children() for network in _networks(child)))


def _ending_in(names: list[str], ends: list[str]) -> list[str]:
    return [name for name in names if f".{name}".endswith(tuple(f".{end}" for end in ends))]
