"""The embedded models on offer, and which of them suits a machine. docs/models.md gives the published scores."""

from msgspec.structs import replace

from tabwright.bridge.protocol.models import EmbeddedOption
from tabwright.models.embedded.machine import Machine
from tabwright.models.providers import EMBEDDED_MODEL

# The sizes are those of the Q4_K_M files.
LIGHT = EmbeddedOption("unsloth/Qwen3-1.7B-GGUF", "Qwen3-1.7B", "light", 1_107_409_472)
STANDARD = EmbeddedOption(EMBEDDED_MODEL, "SmolLM3-3B", "standard", 1_915_305_312, tested=True)
STRONG = EmbeddedOption("unsloth/Qwen3-4B-Instruct-2507-GGUF", "Qwen3-4B-Instruct-2507", "strong", 2_497_281_120)
CATALOG = (STANDARD, STRONG, LIGHT)

# Estimates: the weights and the cache of 8,192 tokens and, in main memory, room for a browser beside them.
STANDARD_MEMORY_BYTES = 5e9
STRONG_MEMORY_BYTES = 7e9
STRONG_GPU_BYTES = 5e9


def options_for(machine: Machine) -> list[EmbeddedOption]:
    """The recommended model comes first. The default is always offered, since an unset name means it."""
    if machine.gpu_bytes >= STRONG_GPU_BYTES:
        best, others = STRONG, [STANDARD, LIGHT]
    elif machine.memory_bytes >= STRONG_MEMORY_BYTES:
        best, others = STANDARD, [STRONG, LIGHT]
    elif machine.memory_bytes >= STANDARD_MEMORY_BYTES:
        best, others = STANDARD, [LIGHT]
    else:
        best, others = LIGHT, [STANDARD]
    return [replace(best, recommended=True), *others]


def full_name(typed: str) -> str:
    """The `model.name` for a label of the catalog. Any other name stays as it is."""
    return next((option.name for option in CATALOG if option.label.lower() == typed.lower()), typed)
